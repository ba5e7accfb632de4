#include "aws.h"

static bool is_on(const AwsClient *client, const char *variable) {
    return cloud_variable_is(client->environment, variable, "true");
}

const char *aws_host(const AwsClient *client, const char *service) {
    const AwsPartition *partition = aws_partition_of(client->region);
    bool is_registry = text_after(service, "ecr");
    bool dual_stack = is_on(client, "AWS_USE_DUALSTACK_ENDPOINT");
    /* GovCloud's plain names are FIPS already. */
    bool fips = is_on(client, "AWS_USE_FIPS_ENDPOINT") && !text_equal(service, "ecr-public") &&
                (dual_stack || is_registry || !text_after(client->region, "us-gov-"));

    if (fips && !dual_stack && text_equal(service, "eks") && !*partition->region_prefix)
        service = "fips.eks";
    else if (fips)
        service = arena_printf(client->job.arena, "%s-fips", service);
    return arena_printf(client->job.arena, "%s%s.%s.%s", is_registry && !dual_stack ? "api." : "",
                        service, client->region,
                        dual_stack ? partition->dual_stack_suffix : partition->suffix);
}

const char *aws_base_url(const AwsClient *client, const char *service) {
    const char *variable = arena_printf(client->job.arena, "AWS_ENDPOINT_URL_%s",
                                        text_upper_snake(client->job.arena, service));

    const char *url = cloud_getenv(client->environment, variable);
    url = url ? url : cloud_getenv(client->environment, "AWS_ENDPOINT_URL");
    if (!url || is_on(client, "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"))
        return arena_printf(client->job.arena, "https://%s", aws_host(client, service));
    return text_without_suffix(client->job.arena, url, "/");
}
