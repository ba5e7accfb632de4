/* cloud-init's NoCloud seed: a directory, which is its endpoint, or a volume labelled cidata.
 * VMware's guestinfo has metadata of the same form. */

#include "nodeboot/disk/disk.h"
#include "seed.h"

#define SEED "/var/lib/cloud/seed/nocloud"

static const char *find_directory(const CloudFetch *fetch) {
    if (fetch->endpoint)
        return text_after(fetch->endpoint, "file://") ? text_after(fetch->endpoint, "file://")
                                                      : fetch->endpoint;
    if (seed_is_from(fetch->root, "cidata"))
        return SEED_COPY;
    return disk_exists(fetch->root, SEED "/user-data") ||
                   !disk_exists(fetch->root, SEED "-net/user-data")
               ? SEED
               : SEED "-net";
}

static void read_directory(CloudFetch *fetch, const char *directory, const char *default_id) {
    const Doc *machine = seed_read(fetch, directory);
    if (!machine)
        return;
    if (doc_is_set(doc_get(machine, "seedfrom"))) {
        job_fail(
            &fetch->job, PROBLEM_INPUT_UNREADABLE,
            "%s/meta-data has seedfrom, which nodeboot does not follow; name that directory as "
            "metadataEndpoint",
            directory);
        return;
    }
    const char *id = cloud_fact(fetch->results, machine, "instance-id");
    fetch->facts->instance_id = id ? id : default_id;
    fetch->facts->hostname = cloud_fact(fetch->results, machine, "local-hostname");
    fetch->facts->metadata = cloud_metadata_items(fetch->results, machine);
    job_succeed(&fetch->job);
}

static void read_seed(void *object) {
    CloudFetch *fetch = object;
    read_directory(fetch, text_without_suffix(fetch->job.arena, find_directory(fetch), "/"),
                   "nocloud");
}

static void fetch_seed(CloudFetch *fetch) {
    seed_fetch_later(fetch, read_seed);
}

const Cloud cloud_nocloud = {
    .name = "nocloud",
    .signs = SIGNS({SEED "/meta-data", "*"}, {SEED "-net/meta-data", "*"},
                   {SEED_COPY "/source", "cidata"}),
    .may_have_seed = true,
    .fetch = fetch_seed,
};

static void read_guestinfo(void *object) {
    CloudFetch *fetch = object;
    if (seed_is_from(fetch->root, "guestinfo"))
        read_directory(fetch, SEED_COPY, "vmware");
    else
        job_fail(
            &fetch->job, PROBLEM_INPUT_UNREADABLE,
            "guestinfo has no user data, or the image has neither vmware-rpctool nor vmtoolsd");
}

static void fetch_guestinfo(CloudFetch *fetch) {
    seed_fetch_later(fetch, read_guestinfo);
}

/* Not known by DMI: such a machine may have no user data, or have it on a volume. */
const Cloud cloud_vmware = {
    .name = "vmware",
    .signs = SIGNS({SEED_COPY "/source", "guestinfo"}),
    .may_have_seed = true,
    .fetch = fetch_guestinfo,
};
