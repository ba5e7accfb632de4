/* Microsoft Azure. */

#include "nodeboot/base/encoding.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/cloud/metadata.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"
#include "seed.h"
#include "xml.h"

#define PATH_AGENTS_COPY "/var/lib/waagent/ovf-env.xml"

/* The service allows a VM five requests a second, which cloud-init and Azure's agents need too. So
 * each job makes one request, and we take two a second at most. */
static const MetadataService service = {"/metadata/", "Metadata: true", .retries_not_found = true,
                                        .spacing_usec = 500 * USEC_PER_MSEC};

/* The cloud controller has the resource group in lower case, and nothing else. */
static const char *provider_id(Arena *arena, const char *resource) {
    const char *group = resource ? strcasestr(resource, "/resourceGroups/") : NULL;
    if (!group)
        return NULL;
    group += strlen("/resourceGroups/");
    size_t size = strcspn(group, "/");
    return arena_printf(arena, "azure://%.*s%s%s", (int)(group - resource), resource,
                        text_lower(arena, arena_copy(arena, group, size)), group + size);
}

static const char *first_address(CloudFetch *fetch, const Doc *instance, const char *list) {
    const DocEntry *interface = doc_first(doc_at(instance, "network.interface"));
    const DocEntry *address = interface ? doc_first(doc_at(interface->value, list)) : NULL;
    return address ? cloud_address(fetch->results, doc_text_at(address->value, "privateIpAddress"))
                   : NULL;
}

/* Custom data comes on a disc, which Azure ejects in the first boot. NULL if this copy of its
 * ovf-env.xml is missing, or is that of the machine that the image was made on. */
static const char *find_custom_data(const CloudFetch *fetch, const char *path) {
    Arena *arena = fetch->job.arena;
    Bytes text = {0};
    Error ignored;
    if (disk_read(arena, fetch->root, path, LIMIT_INPUT_BYTES, &text, &ignored) < 0)
        return NULL;
    const Doc *settings =
        doc_at(xml_parse(arena, text), "ProvisioningSection.LinuxProvisioningConfigurationSet");
    return text_equal(doc_text_at(settings, "HostName"), fetch->facts->hostname)
               ? doc_text_at(settings, "CustomData")
               : NULL;
}

/* In base64; or "" if the fetch has the user data itself, or is to wait. */
static const char *take_custom_data(CloudFetch *fetch) {
    if (cloud_init_is_in_boot(fetch->root)) {
        cloud_init_read_copy(fetch);
        return "";
    }
    fetch->useless_file_usec =
        disk_changed_usec(disk_path(fetch->job.arena, fetch->root, PATH_AGENTS_COPY));
    const char *encoded = find_custom_data(fetch, SEED_COPY "/ovf-env.xml");
    encoded = encoded ? encoded : find_custom_data(fetch, PATH_AGENTS_COPY);
    fetch->awaited_file = encoded ? NULL : PATH_AGENTS_COPY;
    return encoded ? encoded : "";
}

static const char *read_instance(CloudFetch *fetch, const MetadataItem *items) {
    const Doc *instance = json_parse(fetch->job.arena, items[0].value),
              *compute = doc_get(instance, "compute");
    Facts *facts = fetch->facts;
    facts->instance_id = cloud_fact(fetch->results, compute, "vmId");
    facts->instance_name = cloud_fact(fetch->results, compute, "name");
    facts->hostname = cloud_fact(fetch->results, compute, "osProfile.computerName");
    facts->instance_type = cloud_fact(fetch->results, compute, "vmSize");
    facts->account_id = cloud_fact(fetch->results, compute, "subscriptionId");
    facts->region = cloud_fact(fetch->results, compute, "location");
    if (facts->region && cloud_fact(fetch->results, compute, "zone"))
        facts->zone = arena_printf(fetch->results, "%s-%s", facts->region,
                                   cloud_fact(fetch->results, compute, "zone"));
    facts->provider_id =
        provider_id(fetch->results, cloud_fact(fetch->results, compute, "resourceId"));
    facts->ipv4 = first_address(fetch, instance, "ipv4.ipAddress");
    facts->ipv6 = first_address(fetch, instance, "ipv6.ipAddress");

    const char *encoded = doc_text_at(compute, "userData");
    if (!*encoded && doc_bool(doc_at(instance, "extended.compute.hasCustomData"), false))
        encoded = take_custom_data(fetch);
    return !*encoded || base64_decode(fetch->job.arena, bytes_of(encoded), &fetch->user_data)
               ? NULL
               : "its user data is not base64";
}

static void fetch_instance(CloudFetch *fetch) {
    metadata_fetch(fetch, &service, STRINGS("instance?api-version=2021-08-01&extended=true"),
                   read_instance);
}

static void read_notices(NoticePoll *poll, const MetadataItem *items) {
    DOC_EACH (entry, doc_get(json_parse(poll->job.arena, items[0].value), "Events")) {
        const char *type = doc_text_at(entry->value, "EventType");
        Notice notice = {text_equal(type, "Preempt") ? NOTICE_SPOT : NOTICE_SCHEDULED,
                         doc_text_at(entry->value, "EventId"), type,
                         TEXT_IN(type, "Preempt", "Terminate") ? EFFECT_ENDS
                         : text_equal(type, "Freeze")          ? EFFECT_PAUSE
                                                               : EFFECT_RETURNS,
                         http_date_usec(doc_text_at(entry->value, "NotBefore"))};
        /* Its neighbours' events come too. */
        Strings machines = doc_strings(poll->job.arena, doc_get(entry->value, "Resources"));
        if (strings_contain(&machines, poll->instance_name))
            VECTOR_PUSH(poll->job.arena, &poll->notices, notice);
    }
    poll->ask_again_usec = 2 * USEC_PER_SEC;
}

static void ask_for_notices(NoticePoll *poll) {
    /* The first request turns the service on, which may take two minutes. */
    MetadataService patient = service;
    patient.timeout_usec = poll->session->rounds++ ? 0 : 130 * USEC_PER_SEC;
    metadata_poll(poll, &patient, STRINGS("scheduledevents?api-version=2020-07-01"), read_notices);
}

const Cloud cloud_azure = {
    .name = "azure",
    .signs = SIGNS({DMI "chassis_asset_tag", "7783-7084-3265-9085-8269-3286-77"}),
    .instance_id_path = DMI "product_uuid",
    .may_swap_id_bytes = true,
    .may_have_seed = true,
    .fetch = fetch_instance,
    .ask_for_notices = ask_for_notices,
};
