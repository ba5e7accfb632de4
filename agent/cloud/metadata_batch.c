/* The two jobs of a cloud that answers one batch of requests at the usual address. */

#include "nodeboot/cloud/metadata.h"

#define USUAL_ADDRESS STRINGS("http://169.254.169.254")

typedef struct {
    VECTOR(MetadataItem) items;
    CloudFetch *fetch;
    InstanceReader *read_instance;
    NoticePoll *poll;
    NoticeReader *read_notices;
} Batch;

static Batch *batch_new(Arena *arena, const char *const *paths) {
    Batch *batch = ARENA_NEW(arena, Batch);
    for (; *paths; paths++)
        VECTOR_PUSH(arena, &batch->items, {*paths});
    return batch;
}

static Metadata *client_new(const Job *job, const char *endpoint, CloudSession *session,
                            const MetadataService *service, const char *root) {
    Metadata *metadata = metadata_new(job, endpoint, session, service, USUAL_ADDRESS);
    if (!endpoint && service->list_other_urls)
        metadata_allow_other_urls(metadata, root);
    return metadata;
}

static void on_instance(void *object) {
    const Batch *batch = object;
    CloudFetch *fetch = batch->fetch;
    fetch->user_data = bytes_of("");
    const char *flaw = batch->read_instance(fetch, batch->items.items);
    fetch->user_data.data = bytes_text(fetch->results, fetch->user_data);
    if (flaw || !fetch->facts->instance_id)
        job_fail(&fetch->job, PROBLEM_METADATA_UNAVAILABLE,
                 "the metadata service does not describe this instance: %s",
                 flaw ? flaw : "it has no ID");
    else
        job_succeed(&fetch->job);
}

void metadata_fetch(CloudFetch *fetch, const MetadataService *service, const char *const *paths,
                    InstanceReader *read) {
    Batch *batch = batch_new(fetch->job.arena, paths);
    batch->fetch = fetch;
    batch->read_instance = read;
    metadata_get(client_new(&fetch->job, fetch->endpoint, fetch->session, service, fetch->root),
                 batch->items.items, batch->items.count, on_instance, batch);
}

static void on_notices(void *object) {
    const Batch *batch = object;
    batch->poll->notice_kinds = ALL_NOTICE_KINDS;
    batch->read_notices(batch->poll, batch->items.items);
    job_succeed(&batch->poll->job);
}

void metadata_poll(NoticePoll *poll, const MetadataService *service, const char *const *paths,
                   NoticeReader *read) {
    Batch *batch = batch_new(poll->job.arena, paths);
    batch->poll = poll;
    batch->read_notices = read;
    metadata_get(client_new(&poll->job, poll->endpoint, poll->session, service, ""),
                 batch->items.items, batch->items.count, on_notices, batch);
}
