#include <ctype.h>
#include <strings.h>

#include "aws.h"

static bool is_on(const CloudJob *job, const char *variable) {
    const char *value = cloud_getenv(job->environment, variable);
    return value && strcasecmp(value, "true") == 0;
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
    char *variable = arena_printf(job->arena, "AWS_ENDPOINT_URL_%s", service);
    for (char *at = variable; *at; at++)
        *at = (char)(*at == '-' ? '_' : toupper((unsigned char)*at));

    const char *url = cloud_getenv(job->environment, variable);
    url = url ? url : cloud_getenv(job->environment, "AWS_ENDPOINT_URL");
    if (!url || is_on(job, "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"))
        return arena_printf(job->arena, "https://%s", aws_host(job, service));
    return arena_copy(job->arena, url, strlen(url) - text_ends_with(url, "/"));
}
