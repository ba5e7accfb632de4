/* The secrets hold the join's token, and every pod that can reach the instance's role could read
 * them. They are deleted only once the file is safe on disk. */

#include "secret_fetch.h"

#include "nodeboot/base/encoding.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/base/log.h"
#include "nodeboot/disk/disk.h"

typedef struct {
    Job job;
    const Config *config;
    const Strings *names;
    size_t index;
    Bytes piece;
    Buffer packed;
} Fetch;

static AwsClient *client_new(Fetch *fetch, JobDone *done) {
    Job job = {.loop = fetch->job.loop, .arena = fetch->job.arena, .done = done, .owner = fetch};
    AwsClient *client = config_aws_client(fetch->config, &job);
    client->region = fetch->config->plan->stub.region;
    return client;
}

/* The provider's controller also deletes them, once the node has joined. */
static void on_deleted(void *object, const Problem *problem) {
    Fetch *fetch = object;
    if (problem)
        log_warning("the user data's secrets are not deleted: %s", problem->evidence);
    if (!problem && ++fetch->index < fetch->names->count)
        aws_delete_secret(client_new(fetch, on_deleted), fetch->names->items[fetch->index]);
    else
        job_succeed(&fetch->job);
}

static void write_and_delete(Fetch *fetch) {
    Arena *arena = fetch->job.arena;
    Bytes packed = buffer_bytes(&fetch->packed), text;
    size_t budget_bytes = LIMIT_INPUT_BYTES;
    Error error;
    /* Parameter Store holds text, so there the pieces are of the gzip's base64. */
    if ((!userdata_is_gzip(packed) && !base64_decode(arena, packed, &packed)) ||
        !userdata_gunzip(&(Findings){arena}, (Origin){0}, packed, &budget_bytes, &text)) {
        job_fail(&fetch->job, PROBLEM_USER_DATA_INVALID,
                 "the secrets that the user data names do not hold gzip");
    } else if (disk_write_file("", (File){PATH_SECRET_USER_DATA, text, MODE_SECRET}, &error) < 0) {
        job_fail(&fetch->job, PROBLEM_WRITE_FAILED, "%s", error.message);
    } else {
        fetch->index = 0;
        aws_delete_secret(client_new(fetch, on_deleted), fetch->names->items[0]);
    }
}

static void on_piece(void *object, const Problem *problem) {
    Fetch *fetch = object;
    if (problem) {
        fetch->job.done(fetch->job.owner, problem);
        return;
    }
    buffer_add_bytes(&fetch->packed, fetch->piece);
    if (++fetch->index < fetch->names->count && fetch->packed.size <= LIMIT_INPUT_BYTES)
        aws_get_secret(client_new(fetch, on_piece), fetch->names->items[fetch->index],
                       &fetch->piece);
    else
        write_and_delete(fetch);
}

void secret_fetch(const Config *config, const Job *job) {
    Fetch *fetch = ARENA_NEW(job->arena, Fetch);
    *fetch = (Fetch){
        .job = *job, .config = config, .names = &config->plan->stub.names, .packed = {job->arena}};
    aws_get_secret(client_new(fetch, on_piece), fetch->names->items[0], &fetch->piece);
}
