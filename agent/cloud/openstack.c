/* OpenStack's metadata service, or its config drive, which Metal3 uses too. It gets no provider ID,
 * whose form is up to its controller. */

#include "nodeboot/cloud/metadata.h"
#include "nodeboot/doc/json.h"
#include "seed.h"

static const MetadataService service = {"/openstack/latest/", .timeout_usec = 10 * USEC_PER_SEC,
                                        .list_other_urls = metadata_link_local_urls};

static void take_facts(CloudFetch *fetch, const Doc *server) {
    Facts *facts = fetch->facts;
    facts->instance_id = cloud_fact(fetch->results, server, "uuid");
    facts->instance_name = cloud_fact(fetch->results, server, "name");
    facts->zone = cloud_fact(fetch->results, server, "availability_zone");
    facts->account_id = cloud_fact(fetch->results, server, "project_id");
    /* The server's name, made fit for DNS, in a domain that seldom resolves. */
    if (cloud_fact(fetch->results, server, "hostname"))
        text_cut(fetch->results, cloud_fact(fetch->results, server, "hostname"), '.',
                 &facts->hostname);
    facts->metadata = cloud_metadata_items(fetch->results, server);
}

static const char *read_instance(CloudFetch *fetch, const MetadataItem *items) {
    take_facts(fetch, json_parse(fetch->job.arena, items[1].value));
    fetch->user_data = items[0].value;
    return NULL;
}

static void read_config_drive(void *object) {
    CloudFetch *fetch = object;
    const Doc *server = seed_read(fetch, SEED_COPY);
    if (!server)
        return;
    take_facts(fetch, server);
    job_succeed(&fetch->job);
}

static void fetch_instance(CloudFetch *fetch) {
    if (!fetch->endpoint && seed_is_from(fetch->root, "config-drive"))
        seed_fetch_later(fetch, read_config_drive);
    else
        metadata_fetch(fetch, &service, STRINGS("user_data", "meta_data.json"), read_instance);
}

const Cloud cloud_openstack = {
    .name = "openstack",
    .signs = SIGNS(
        {DMI "product_name", "OpenStack Nova"}, {DMI "product_name", "OpenStack Compute"},
        {DMI "chassis_asset_tag", "OpenStack Nova"}, {DMI "chassis_asset_tag", "OpenStack Compute"},
        {DMI "chassis_asset_tag", "OpenTelekomCloud"}, {DMI "chassis_asset_tag", "SAP CCloud VM"},
        {DMI "chassis_asset_tag", "HUAWEICLOUD"},
        {DMI "chassis_asset_tag", "Samsung Cloud Platform"}, {SEED_COPY "/source", "config-drive"}),
    .may_have_seed = true,
    .instance_id_path = DMI "product_uuid",
    .fetch = fetch_instance,
};
