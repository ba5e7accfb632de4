/* Hetzner Cloud. A server may have several private networks, so the node's address is left open. */

#include "nodeboot/cloud/metadata.h"
#include "nodeboot/doc/yaml.h"

static const MetadataService service = {"/hetzner/v1/",
                                        .list_other_urls = metadata_link_local_urls};

static const char *read_instance(CloudFetch *fetch, const MetadataItem *items) {
    const Doc *server = yaml_read(&(Findings){fetch->job.arena},
                                  source_new(fetch->job.arena, "metadata", items[1].value));
    Facts *facts = fetch->facts;
    facts->instance_id = cloud_fact(fetch->results, server, "instance-id");
    facts->hostname = facts->instance_name = cloud_fact(fetch->results, server, "hostname");
    facts->zone = cloud_fact(fetch->results, server, "availability-zone");
    /* What the document calls its region is a network zone. */
    if (facts->zone)
        text_cut(fetch->results, facts->zone, '-', &facts->region);
    if (facts->instance_id)
        facts->provider_id = arena_printf(fetch->results, "hcloud://%s", facts->instance_id);
    fetch->user_data = items[0].value;
    return NULL;
}

static void fetch_instance(CloudFetch *fetch) {
    metadata_fetch(fetch, &service, STRINGS("userdata", "metadata"), read_instance);
}

const Cloud cloud_hetzner = {
    .name = "hetzner",
    .signs = SIGNS({DMI "sys_vendor", "Hetzner"}),
    .instance_id_path = DMI "product_serial",
    .fetch = fetch_instance,
};
