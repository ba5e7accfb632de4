#include "aws.h"
#include "nodeboot/base/encoding.h"

static bool is_public(const char *host) {
    return TEXT_IN(host, "public.ecr.aws", "ecr-public.aws.com");
}

/* The region in ACCOUNT.dkr.ecr[-fips].REGION.SUFFIX or ACCOUNT.dkr-ecr[-fips].REGION.on.aws. The
 * password only goes to a host that is AWS's own. */
static const char *region_of(Arena *arena, const char *host) {
    if (is_public(host))
        return "us-east-1";
    const char *rest = host + strspn(host, TEXT_DIGITS), *region;
    if (!text_after(rest, ".dkr.ecr") && !text_after(rest, ".dkr-ecr"))
        return NULL;
    rest += strlen(".dkr.ecr");
    rest = text_after(rest, "-fips") ? rest + strlen("-fips") : rest;
    const char *suffix = *rest == '.' ? text_cut(arena, rest + 1, '.', &region) : NULL;
    if (!suffix || !text_made_of(region, TEXT_ALNUM "-"))
        return NULL;
    return text_in(suffix, STRINGS(aws_partition_of(region)->suffix, "on.aws",
                                   "on.amazonwebservices.com.cn"))
               ? region
               : NULL;
}

bool aws_is_registry(const char *host) {
    SCOPED_ARENA Arena *arena = arena_new();
    return region_of(arena, host);
}

static const char *read_login(void *object, const Doc *reply) {
    Token *login = object;
    const Doc *data = doc_get(reply, "authorizationData");
    data = doc_is(data, DOC_LIST) && data->count ? data->first->value : data;
    const char *token = doc_string(doc_get(data, "authorizationToken"));
    const Doc *expiry = doc_get(data, "expiresAt");
    Bytes decoded;

    if (!token || !base64_decode(reply->arena, bytes_of(token), &decoded) ||
        !strchr(decoded.data, ':'))
        return "the reply has no token";
    double seconds = doc_is(expiry, DOC_FLOAT) ? expiry->real : (double)doc_int(expiry, 0);
    login->text = decoded.data;
    login->expiry_usec = seconds > 0 && seconds < 1e12 ? (uint64_t)seconds * USEC_PER_SEC : 0;
    return NULL;
}

void aws_log_in_to_registry(AwsClient *client, const char *host, Token *ret_login) {
    client->region = region_of(client->job.arena, host);
    aws_call(client, &(AwsCall){is_public(host) ? "ecr-public" : "ecr", "GetAuthorizationToken",
                                .target = is_public(host) ? "SpencerFrontendService"
                                                          : "AmazonEC2ContainerRegistry_V20150921",
                                .read = read_login, .object = ret_login});
}
