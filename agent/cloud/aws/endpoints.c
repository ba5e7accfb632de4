#include "aws.h"

static bool is_on(const CloudJob *job, const char *variable) {
    return cloud_variable_is(job->environment, variable, "true");
}

const char *aws_host(const CloudJob *job, const char *service) {
    const AwsPartition *partition = aws_partition_of(job->region);
    bool is_registry = text_after(service, "ecr");
    bool dual_stack = is_on(job, "AWS_USE_DUALSTACK_ENDPOINT");
    /* GovCloud's plain names are FIPS already. */
    bool fips = is_on(job, "AWS_USE_FIPS_ENDPOINT") && !text_equal(service, "ecr-public") &&
                (dual_stack || is_registry || !text_after(job->region, "us-gov-"));

    if (fips && !dual_stack && text_equal(service, "eks") && !*partition->region_prefix)
        service = "fips.eks";
    else if (fips)
        service = arena_printf(job->arena, "%s-fips", service);
    return arena_printf(job->arena, "%s%s.%s.%s", is_registry && !dual_stack ? "api." : "", service,
                        job->region, dual_stack ? partition->dual_stack_suffix : partition->suffix);
}

const char *aws_base_url(const CloudJob *job, const char *service) {
    const char *variable =
        arena_printf(job->arena, "AWS_ENDPOINT_URL_%s", text_upper_snake(job->arena, service));

    const char *url = cloud_getenv(job->environment, variable);
    url = url ? url : cloud_getenv(job->environment, "AWS_ENDPOINT_URL");
    if (!url || is_on(job, "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"))
        return arena_printf(job->arena, "https://%s", aws_host(job, service));
    return text_without_suffix(job->arena, url, "/");
}
