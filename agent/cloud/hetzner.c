/* Hetzner Cloud. A server may have several private networks, so the node's address is left open. */

#include "nodeboot/cloud/metadata.h"
#include "nodeboot/doc/yaml.h"

static const MetadataService service = {"/hetzner/v1/"};

static const char *read_instance(CloudJob *job, const MetadataItem *items) {
    const Doc *server =
        yaml_read(&(Findings){job->arena}, source_new(job->arena, "metadata", items[1].value));
    Facts *facts = job->facts;
    facts->instance_id = cloud_fact(job, server, "instance-id");
    facts->hostname = facts->instance_name = cloud_fact(job, server, "hostname");
    facts->zone = cloud_fact(job, server, "availability-zone");
    /* What the document calls its region is a network zone. */
    if (facts->zone)
        text_cut(job->results, facts->zone, '-', &facts->region);
    if (facts->instance_id)
        facts->provider_id = arena_printf(job->results, "hcloud://%s", facts->instance_id);
    job->user_data = items[0].value;
    return NULL;
}

static void fetch(CloudJob *job) {
    metadata_fetch(job, &service, STRINGS("userdata", "metadata"), read_instance);
}

const Cloud cloud_hetzner = {
    .name = "hetzner",
    .signs = SIGNS({DMI "sys_vendor", "Hetzner"}),
    .instance_id_path = DMI "product_serial",
    .fetch = fetch,
};
