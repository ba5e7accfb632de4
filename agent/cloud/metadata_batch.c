/* The two jobs of a cloud that answers one batch of requests at the usual address. */

#include "nodeboot/cloud/metadata.h"

typedef struct {
    CloudJob *job;
    VECTOR(MetadataItem) items;
    InstanceReader *read_instance;
    NoticeReader *read_notices;
} Batch;

static void start(Batch batch, const MetadataService *service, const char *const *paths,
                  Callback *done) {
    Batch *kept = ARENA_NEW(batch.job->arena, Batch);
    *kept = batch;
    for (; *paths; paths++)
        VECTOR_PUSH(batch.job->arena, &kept->items, {*paths});
    metadata_get(metadata_new(batch.job, service, STRINGS("http://169.254.169.254")),
                 kept->items.items, kept->items.count, done, kept);
}

static void on_instance(void *object) {
    const Batch *batch = object;
    CloudJob *job = batch->job;
    job->user_data = bytes_of("");
    const char *flaw = batch->read_instance(job, batch->items.items);
    job->user_data.data = bytes_text(job->results, job->user_data);
    if (flaw || !job->facts->instance_id)
        cloud_fail(job, PROBLEM_METADATA_UNAVAILABLE,
                   "the metadata service does not describe this instance: %s",
                   flaw ? flaw : "it has no ID");
    else
        cloud_succeed(job);
}

void metadata_fetch(CloudJob *job, const MetadataService *service, const char *const *paths,
                    InstanceReader *read) {
    start((Batch){job, .read_instance = read}, service, paths, on_instance);
}

static void on_notices(void *object) {
    const Batch *batch = object;
    batch->read_notices(batch->job, batch->items.items);
    batch->job->notice_kinds = ALL_NOTICE_KINDS;
    cloud_succeed(batch->job);
}

void metadata_poll(CloudJob *job, const MetadataService *service, const char *const *paths,
                   NoticeReader *read) {
    start((Batch){job, .read_notices = read}, service, paths, on_notices);
}
