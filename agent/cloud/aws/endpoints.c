#include <ctype.h>
#include <strings.h>

#include "aws.h"

static const struct {
    const char *region_prefix, *suffix, *dual_stack_suffix;
} partitions[] = {
    {"cn-", "amazonaws.com.cn", "api.amazonwebservices.com.cn"},
    {"eusc-de-", "amazonaws.eu", "api.amazonwebservices.eu"},
    {"us-iso-", "c2s.ic.gov", "api.aws.ic.gov"},
    {"us-isob-", "sc2s.sgov.gov", "api.aws.scloud"},
    {"eu-isoe-", "cloud.adc-e.uk", "api.cloud-aws.adc-e.uk"},
    {"us-isof-", "csp.hci.ic.gov", "api.aws.hci.ic.gov"},
    {"", "amazonaws.com", "api.aws"},
};

static bool is_on(const CloudJob *job, const char *variable) {
    const char *value = cloud_getenv(job->environment, variable);
    return value && strcasecmp(value, "true") == 0;
}

const char *aws_host(const CloudJob *job, const char *service) {
    size_t row = 0;
    while (!text_after(job->region, partitions[row].region_prefix))
        row++;
    bool dual_stack = is_on(job, "AWS_USE_DUALSTACK_ENDPOINT");
    /* GovCloud's plain names are FIPS already. */
    bool fips =
        is_on(job, "AWS_USE_FIPS_ENDPOINT") && (dual_stack || !text_after(job->region, "us-gov-"));

    if (fips && !dual_stack && text_equal(service, "eks") && !*partitions[row].region_prefix)
        service = "fips.eks";
    else if (fips)
        service = arena_printf(job->arena, "%s-fips", service);
    return arena_printf(job->arena, "%s.%s.%s", service, job->region,
                        dual_stack ? partitions[row].dual_stack_suffix : partitions[row].suffix);
}

const char *aws_base_url(const CloudJob *job, const char *service) {
    char *variable = arena_printf(job->arena, "AWS_ENDPOINT_URL_%s", service);
    for (char *at = variable; *at; at++)
        *at = (char)toupper((unsigned char)*at);

    const char *url = cloud_getenv(job->environment, variable);
    url = url ? url : cloud_getenv(job->environment, "AWS_ENDPOINT_URL");
    if (!url || is_on(job, "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"))
        return arena_printf(job->arena, "https://%s", aws_host(job, service));
    return arena_copy(job->arena, url, strlen(url) - text_ends_with(url, "/"));
}
