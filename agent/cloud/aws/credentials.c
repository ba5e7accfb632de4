#include "aws.h"
#include "nodeboot/base/clock.h"
#include "nodeboot/doc/json.h"

#define ROLES_PATH "meta-data/iam/security-credentials/"

enum { ITEM_REGION, ITEM_ROLE, ITEM_COUNT };

typedef struct {
    AwsClient *client;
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
    const Doc *document = json_parse(search->client->job.arena, search->document.value);
    const char *code = plain_field(document, "Code"), *expiry = plain_field(document, "Expiration");
    AwsCredentials found = {plain_field(document, "AccessKeyId"),
                            plain_field(document, "SecretAccessKey"),
                            plain_field(document, "Token")};

    if (!text_equal(code, "Success") || !found.key_id || !found.secret) {
        job_fail(&search->client->job, PROBLEM_AWS_NO_CREDENTIALS,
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
    AwsClient *client = search->client;
    const char *role = metadata_line(client->job.arena, &search->items[ITEM_ROLE]);
    if (!client->region)
        client->region = metadata_line(client->job.arena, &search->items[ITEM_REGION]);

    if (!client->region) {
        job_fail(&client->job, PROBLEM_METADATA_UNAVAILABLE,
                 "the metadata service names no region");
    } else if (search->credentials->key_id) {
        search->done(search->owner);
    } else if (!role) {
        job_fail(&client->job, PROBLEM_AWS_NO_CREDENTIALS, "the instance has no IAM role");
    } else {
        client->role = role;
        search->document.path = arena_printf(client->job.arena, ROLES_PATH "%s", role);
        metadata_get(search->imds, &search->document, 1, on_document, search);
    }
}

void aws_get_credentials(AwsClient *client, AwsCredentials *ret_credentials, Callback *done,
                         void *owner) {
    AwsCredentials given = {cloud_getenv(client->environment, "AWS_ACCESS_KEY_ID"),
                            cloud_getenv(client->environment, "AWS_SECRET_ACCESS_KEY"),
                            cloud_getenv(client->environment, "AWS_SESSION_TOKEN")};
    *ret_credentials = given.key_id && given.secret ? given : (AwsCredentials){0};
    client->region =
        client->region ? client->region : cloud_getenv(client->environment, "AWS_REGION");
    client->region =
        client->region ? client->region : cloud_getenv(client->environment, "AWS_DEFAULT_REGION");
    if (ret_credentials->key_id && client->region) {
        timer_start(timer_new(client->job.loop, client->job.arena, done, owner), 0);
        return;
    }
    if (!client->is_on_ec2) {
        job_fail(&client->job, PROBLEM_AWS_NO_CREDENTIALS,
                 "this machine is not known to be on EC2, and the environment does not give both "
                 "credentials and a region");
        return;
    }

    Search *search = ARENA_NEW(client->job.arena, Search);
    *search =
        (Search){client,
                 imds_new(&client->job, client->endpoint, NULL),
                 ret_credentials,
                 done,
                 owner,
                 {[ITEM_REGION] = {"meta-data/placement/region"}, [ITEM_ROLE] = {ROLES_PATH}}};
    size_t first = client->region ? ITEM_ROLE : ITEM_REGION;
    metadata_get(search->imds, search->items + first, ITEM_COUNT - first, on_role_and_region,
                 search);
}
