#include "aws.h"
#include "nodeboot/base/clock.h"
#include "nodeboot/doc/json.h"

#define ROLES_PATH "meta-data/iam/security-credentials/"

enum { ITEM_REGION, ITEM_ROLE, ITEM_COUNT };

typedef struct {
    CloudJob *job;
    Metadata *imds;
    AwsCredentials *credentials;
    Callback *done;
    void *owner;
    MetadataItem items[ITEM_COUNT], document;
} Search;

static const char *plain_field(const Doc *document, const char *key) {
    const char *text = doc_string(doc_get(document, key));
    return text && *text && text_is_plain(text) ? text : NULL;
}

static void on_document(void *object) {
    Search *search = object;
    const Doc *document = json_parse(search->job->arena, search->document.value);
    const char *code = plain_field(document, "Code"), *expiry = plain_field(document, "Expiration");
    AwsCredentials found = {plain_field(document, "AccessKeyId"),
                            plain_field(document, "SecretAccessKey"),
                            plain_field(document, "Token")};

    if (!text_equal(code, "Success") || !found.key_id || !found.secret) {
        cloud_fail(search->job, PROBLEM_AWS_NO_CREDENTIALS,
                   "the metadata service has no credentials for the role %s (%s)",
                   text_base_name(search->document.path), code ? code : "no document");
        return;
    }
    if (expiry)
        timestamp_parse(expiry, &found.expiry_usec);
    *search->credentials = found;
    search->done(search->owner);
}

static void on_role_and_region(void *object) {
    Search *search = object;
    CloudJob *job = search->job;
    const char *role = metadata_line(job->arena, &search->items[ITEM_ROLE]);
    if (!job->region)
        job->region = metadata_line(job->arena, &search->items[ITEM_REGION]);

    if (!job->region) {
        cloud_fail(job, PROBLEM_METADATA_UNAVAILABLE, "the metadata service names no region");
    } else if (search->credentials->key_id) {
        search->done(search->owner);
    } else if (!role) {
        cloud_fail(job, PROBLEM_AWS_NO_CREDENTIALS, "the instance has no IAM role");
    } else {
        job->role = role;
        search->document.path = arena_printf(job->arena, ROLES_PATH "%s", role);
        metadata_get(search->imds, &search->document, 1, on_document, search);
    }
}

void aws_get_credentials(CloudJob *job, AwsCredentials *ret_credentials, Callback *done,
                         void *owner) {
    AwsCredentials given = {cloud_getenv(job->environment, "AWS_ACCESS_KEY_ID"),
                            cloud_getenv(job->environment, "AWS_SECRET_ACCESS_KEY"),
                            cloud_getenv(job->environment, "AWS_SESSION_TOKEN")};
    *ret_credentials = given.key_id && given.secret ? given : (AwsCredentials){0};
    job->region = job->region ? job->region : cloud_getenv(job->environment, "AWS_REGION");
    job->region = job->region ? job->region : cloud_getenv(job->environment, "AWS_DEFAULT_REGION");
    if (ret_credentials->key_id && job->region) {
        timer_start(timer_new(job->loop, job->arena, done, owner), 0);
        return;
    }
    if (job->is_elsewhere) {
        cloud_fail(job, PROBLEM_AWS_NO_CREDENTIALS,
                   "this machine is not known to be on EC2, and the environment does not give both "
                   "credentials and a region");
        return;
    }

    Search *search = ARENA_NEW(job->arena, Search);
    *search =
        (Search){job,
                 imds_new(job),
                 ret_credentials,
                 done,
                 owner,
                 {[ITEM_REGION] = {"meta-data/placement/region"}, [ITEM_ROLE] = {ROLES_PATH}}};
    size_t first = job->region ? ITEM_ROLE : ITEM_REGION;
    metadata_get(search->imds, search->items + first, ITEM_COUNT - first, on_role_and_region,
                 search);
}
