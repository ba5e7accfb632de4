/* DigitalOcean. */

#include "nodeboot/cloud/metadata.h"
#include "nodeboot/doc/json.h"

static const MetadataService service = {"/metadata/"};

static const char *read_instance(CloudFetch *fetch, const MetadataItem *items) {
    const Doc *droplet = json_parse(fetch->job.arena, items[0].value);
    const DocEntry *private = doc_first(doc_at(droplet, "interfaces.private"));
    Facts *facts = fetch->facts;
    facts->instance_id = cloud_fact(fetch->results, droplet, "droplet_id");
    facts->hostname = facts->instance_name = cloud_fact(fetch->results, droplet, "hostname");
    facts->region = cloud_fact(fetch->results, droplet, "region");
    facts->ipv4 =
        private ? cloud_address(fetch->results, doc_text_at(private->value, "ipv4.ip_address"))
                : NULL;
    if (facts->instance_id)
        facts->provider_id = arena_printf(fetch->results, "digitalocean://%s", facts->instance_id);
    fetch->user_data = bytes_of(doc_text_at(droplet, "user_data"));
    return NULL;
}

static void fetch_instance(CloudFetch *fetch) {
    metadata_fetch(fetch, &service, STRINGS("v1.json"), read_instance);
}

const Cloud cloud_digitalocean = {
    .name = "digitalocean",
    .signs = SIGNS({DMI "sys_vendor", "DigitalOcean"}),
    .instance_id_path = DMI "product_serial",
    .fetch = fetch_instance,
};
