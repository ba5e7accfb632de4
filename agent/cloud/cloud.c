#include "nodeboot/cloud/cloud.h"

#include <stdlib.h>
#include <strings.h>

static const Cloud *const clouds[] = {&cloud_aws};

bool cloud_identify(const char *name, const char *root, const Cloud **ret_cloud) {
    bool detects = !name || strcasecmp(name, "auto") == 0;
    *ret_cloud = NULL;
    ARRAY_EACH (each, clouds) {
        const Cloud *cloud = *each;
        if (detects ? cloud_getenv(NULL, cloud->endpoint_variable) || cloud->detect(root)
                    : strcasecmp(name, cloud->name) == 0) {
            *ret_cloud = cloud;
            return true;
        }
    }
    return detects || strcasecmp(name, "none") == 0;
}

const char *cloud_endpoint(const Cloud *cloud, const char *configured) {
    const char *endpoint = cloud ? cloud_getenv(NULL, cloud->endpoint_variable) : NULL;
    return endpoint ? endpoint : configured;
}

const char *cloud_getenv(const Doc *environment, const char *name) {
    const char *value = doc_string(doc_get(environment, name));
    value = value ? value : getenv(name);
    return value && *value ? value : NULL;
}

static const char *either_case(const Doc *environment, const char *upper, const char *lower) {
    const char *value = doc_string(doc_get(environment, upper));
    return value ? value : doc_string(doc_get(environment, lower));
}

void cloud_use_proxy(const Doc *environment, HttpRequest *request) {
    bool is_plain = text_after(request->url, "http://");
    request->proxy = is_plain ? either_case(environment, "HTTP_PROXY", "http_proxy")
                              : either_case(environment, "HTTPS_PROXY", "https_proxy");
    request->no_proxy = either_case(environment, "NO_PROXY", "no_proxy");
}

void cloud_succeed(CloudJob *job) {
    job->done(job->owner, NULL);
}

void cloud_fail(CloudJob *job, ProblemCode code, const char *format, ...) {
    va_list args;
    va_start(args, format);
    Problem problem = {code, arena_vprintf(job->arena, format, args)};
    va_end(args);
    job->done(job->owner, &problem);
}
