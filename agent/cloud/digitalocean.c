/* DigitalOcean. */

#include "nodeboot/cloud/metadata.h"
#include "nodeboot/doc/json.h"

static const MetadataService service = {"/metadata/"};

static const char *read_instance(CloudJob *job, const MetadataItem *items) {
    const Doc *droplet = json_parse(job->arena, items[0].value);
    const DocEntry *private = doc_first(doc_at(droplet, "interfaces.private"));
    Facts *facts = job->facts;
    facts->instance_id = cloud_fact(job, droplet, "droplet_id");
    facts->hostname = facts->instance_name = cloud_fact(job, droplet, "hostname");
    facts->region = cloud_fact(job, droplet, "region");
    facts->ipv4 =
        private ? cloud_address(job, doc_text_at(private->value, "ipv4.ip_address")) : NULL;
    if (facts->instance_id)
        facts->provider_id = arena_printf(job->results, "digitalocean://%s", facts->instance_id);
    job->user_data = bytes_of(doc_text_at(droplet, "user_data"));
    return NULL;
}

static void fetch(CloudJob *job) {
    metadata_fetch(job, &service, STRINGS("v1.json"), read_instance);
}

const Cloud cloud_digitalocean = {
    .name = "digitalocean",
    .signs = SIGNS({DMI "sys_vendor", "DigitalOcean"}),
    .instance_id_path = DMI "product_serial",
    .fetch = fetch,
};
