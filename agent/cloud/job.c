/* What every job shares: its variables, its way out, its facts and its end. */

#include <stdlib.h>

#include "nodeboot/base/address.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/cloud/cloud.h"
#include "nodeboot/disk/disk.h"

const char *cloud_getenv(const Doc *environment, const char *name) {
    const char *value = doc_string(doc_get(environment, name));
    value = value ? value : getenv(name);
    return value && *value ? value : NULL;
}

bool cloud_variable_is(const Doc *environment, const char *name, const char *value) {
    const char *text = cloud_getenv(environment, name);
    return text && strcasecmp(text, value) == 0;
}

static const char *either_case(const Doc *environment, const char *upper, const char *lower) {
    const char *value = doc_string(doc_get(environment, upper));
    return value ? value : doc_string(doc_get(environment, lower));
}

/* The user's certificates reach the system's store only later, and the first call needs them. */
static const char *with_system_store(Arena *arena, const char *trusted) {
    Bytes store = bytes_of("");
    Error ignored;
    for (const char *const *path =
             STRINGS("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt");
         *path && !store.size; path++)
        disk_read(arena, "", *path, LIMIT_EXPANDED_BYTES, &store, &ignored);
    return arena_printf(arena, "%s%s", trusted, store.data);
}

void cloud_route(const CloudJob *job, HttpRequest *request) {
    const Doc *environment = job->environment;
    if (job->trusted && *job->trusted && !request->ca_file)
        request->ca_pem = with_system_store(job->arena, job->trusted);
    bool is_plain = text_after(request->url, "http://");
    request->proxy = is_plain ? either_case(environment, "HTTP_PROXY", "http_proxy")
                              : either_case(environment, "HTTPS_PROXY", "https_proxy");
    request->no_proxy = either_case(environment, "NO_PROXY", "no_proxy");
}

const char *cloud_describe_blockage(Arena *arena, const HttpReply *reply) {
    return arena_printf(arena, "no connection to %s, %s", reply->address,
                        address_is_private(reply->address)
                            ? "a private address, which points to a security group or a route"
                            : "a public address, which points to a missing NAT gateway or proxy, "
                              "or to an allow-list");
}

bool cloud_misses_proxy(const CloudJob *job, const char *root) {
    const char *variables = disk_read_text(job->arena, root, "/etc/environment");
    return variables && strcasestr(variables, "https_proxy=") &&
           !either_case(job->environment, "HTTPS_PROXY", "https_proxy");
}

const char *cloud_fact(const CloudJob *job, const Doc *reply, const char *path) {
    const Doc *value = doc_at(reply, path);
    return doc_is_set(value) && *value->text && text_is_plain(value->text)
               ? arena_strdup(job->results, value->text)
               : NULL;
}

const char *cloud_address(const CloudJob *job, const char *text) {
    return text && address_is_valid(text) ? arena_strdup(job->results, text) : NULL;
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
