/* A client for any cloud's metadata service. Requests run in parallel, are never proxied or
 * redirected, and are retried for a few seconds from when there is a route. Retry-After is obeyed.
 * A failure goes to the job, so a callback only ever sees success. */
#pragma once

#include "nodeboot/cloud/cloud.h"

/* How one cloud's service differs from the others. */
typedef struct {
    const char *prefix;     /* of every path */
    const char *header;     /* that every request needs, or NULL */
    const char *proof;      /* a header that every reply has to carry, or NULL */
    bool retries_not_found; /* 404 means "not yet", and nothing is ever absent */
    /* For a service that wants a session: where to PUT for the token, and how to send it. */
    const char *token_path, *token_request_header, *token_header;
    uint64_t timeout_usec; /* 0 for 5 s */
    uint64_t spacing_usec; /* the least time between two rounds of requests, of any jobs */
    /* For a service with no token: where else to ask, in turn, if the usual address gives no reply.
     * An endpoint turns this off. */
    Strings (*list_other_urls)(Arena *arena, const char *root);
} MetadataService;

typedef struct {
    const char *path;
    bool found;
    Bytes value;
    const char *etag;
} MetadataItem;

typedef struct Metadata Metadata;

/* With a scheme, and no slash at its end. */
const char *metadata_base_url(Arena *arena, const char *endpoint);
/* `endpoint` and `session` may be NULL. An endpoint takes the place of `addresses`, of which the
 * first to answer is used. */
Metadata *metadata_new(const Job *job, const char *endpoint, CloudSession *session,
                       const MetadataService *service, const char *const *addresses);
/* Makes use of the service's other URLs. `root` is that of the files that describe the machine. */
void metadata_allow_other_urls(Metadata *metadata, const char *root);
/* Fills in every item, and then calls `done`. One batch at a time. */
void metadata_get(Metadata *metadata, MetadataItem *items, size_t count, Callback *done,
                  void *owner);
/* The item's first line, or NULL if it is absent or empty. */
const char *metadata_line(Arena *arena, const MetadataItem *item);

/* fe80::a9fe:a9fe, on each link where it can only be the cloud's. */
Strings metadata_link_local_urls(Arena *arena, const char *root);

/* For a Cloud's two functions, where one batch at the usual address is enough. A reader gets an
 * item for each path. The first sets the facts and the user data, and returns NULL or what is
 * wrong. The second narrows the poll's kinds if its items do not cover all. */
typedef const char *InstanceReader(CloudFetch *fetch, const MetadataItem *items);
typedef void NoticeReader(NoticePoll *poll, const MetadataItem *items);
void metadata_fetch(CloudFetch *fetch, const MetadataService *service, const char *const *paths,
                    InstanceReader *read);
void metadata_poll(NoticePoll *poll, const MetadataService *service, const char *const *paths,
                   NoticeReader *read);
