/* What nodeboot itself does after the boot: the DNS cache, interruption notices and reports. */

#include "nodeboot/base/address.h"
#include "nodeboot/base/clock.h"
#include "steps.h"

#define DEFAULT_CACHE_IMAGE "registry.k8s.io/coredns/coredns:v1.12.1"

static void set_default(Spec *spec, Doc *map, const char *key, const char *text) {
    if (!doc_get(map, key))
        doc_set(
            map, key,
            doc_new_string(spec->arena, text, origin_built_in(spec->arena, "nodeboot default")));
}

const Doc *dns_cache_address(Spec *spec) {
    Doc *cache = spec_get(spec, SETTING_DNS_CACHE);
    if (!doc_bool(doc_get(cache, "enabled"), false))
        return NULL;
    /* IPv6's own link-local addresses cannot be named in resolv.conf without an interface. */
    set_default(spec, cache, "address",
                text_equal(spec_text(spec, SETTING_IP_FAMILY), "ipv6") ? "fd00::a9fe:140a"
                                                                       : "169.254.20.10");
    set_default(spec, cache, "image", DEFAULT_CACHE_IMAGE);

    Doc *given = doc_get(cache, "address"), *upstreams = doc_ensure(cache, "upstreams", DOC_LIST);
    Address address;
    if (address_parse(given->text, &address))
        given->text = address_format(spec->arena, &address);
    DOC_EACH (entry, spec_get(spec, SETTING_DNS)) {
        /* Another link-local address is another cache, which this one replaces. */
        if (address_parse(entry->value->text, &address) &&
            !text_after(entry->value->text, "169.254.") &&
            !text_equal(address_format(spec->arena, &address), given->text))
            doc_append(upstreams, entry->value);
    }
    Doc *list = doc_new(spec->arena, DOC_LIST, given->origin);
    doc_append(list, given);
    return list;
}

static void check_dns_cache(Spec *spec) {
    const Doc *cache = spec_get(spec, SETTING_DNS_CACHE), *enabled = doc_get(cache, "enabled");
    if (!doc_bool(enabled, false))
        return;
    if (!doc_count(doc_get(cache, "upstreams")) && !(spec->needs->facts & NEED_CLUSTER)) {
        findings_error(spec->findings, CODE_CLUSTER_DNS, enabled->origin,
                       "the DNS cache needs the cluster's own DNS address, to forward to");
        findings_help(spec->findings, "add it to %s", spec_spelling(spec, SETTING_DNS));
    }
    const Doc *address = doc_get(cache, "address"), *image = doc_get(cache, "image");
    if (address_is_valid(address->text) && !address_is_private(address->text))
        findings_warn(spec->findings, CODE_CLUSTER_DNS, address->origin,
                      "%s is a public address, which this node's pods can then no longer reach",
                      address->text);
    if (!text_made_of(image->text, TEXT_ALNUM "./:@_-"))
        findings_error(spec->findings, CODE_INVALID_VALUE, image->origin,
                       "'%s' is not a valid name for an image", image->text);
    const Doc *domain = doc_get(spec->effective, "clusterDomain");
    if (!is_dns_name(text_lower(
            spec->arena,
            text_without_suffix(spec->arena, doc_text_at(spec->effective, "clusterDomain"), "."))))
        findings_error(spec->findings, CODE_INVALID_VALUE,
                       domain ? domain->origin : enabled->origin,
                       "the DNS cache needs clusterDomain to be a DNS name");

    const Doc *directory = doc_get(spec->effective, "staticPodPath");
    if (!directory)
        doc_set(spec_get(spec, SETTING_KUBELET_CONFIG), "staticPodPath",
                doc_new_string(spec->arena, PATH_STATIC_PODS, enabled->origin));
    else if (*directory->text != '/' || !text_made_of(directory->text, TEXT_ALNUM "/._-") ||
             strstr(directory->text, ".."))
        findings_error(
            spec->findings, CODE_INVALID_VALUE, directory->origin,
            "the DNS cache is a static pod, so staticPodPath has to be a plain absolute path");
}

uint64_t spec_shutdown_grace_usec(const Spec *spec) {
    double seconds = 0;
    duration_parse(doc_text_at(spec->effective, "shutdownGracePeriod"), &seconds);
    DOC_EACH (band, doc_get(spec->effective, "shutdownGracePeriodByPodPriority"))
        seconds += (double)doc_int(doc_get(band->value, "shutdownGracePeriodSeconds"), 0);
    return seconds > 0 && seconds < INT32_MAX ? (uint64_t)(seconds * USEC_PER_SEC) : 0;
}

static void check_interruptions(Spec *spec) {
    Doc *settings = spec_get(spec, SETTING_INTERRUPTIONS), *unit = doc_get(settings, "startUnit");
    const Doc *power_off = doc_get(settings, "powerOff"), *watch = doc_get(settings, "watch");
    if (unit && *unit->text &&
        (!text_made_of(unit->text, TEXT_ALNUM ":._-@\\") || *unit->text == '-' ||
         unit->text_size > 240))
        findings_error(spec->findings, CODE_INVALID_VALUE, unit->origin,
                       "'%s' is not the name of a systemd unit", unit->text);
    else if (unit && *unit->text && !TEXT_IN(strrchr(unit->text, '.'), ".service", ".target"))
        *unit = *doc_new_string(spec->arena, arena_printf(spec->arena, "%s.service", unit->text),
                                unit->origin);

    if (doc_bool(power_off, false) && !spec_shutdown_grace_usec(spec)) {
        findings_warn(
            spec->findings, CODE_NO_EFFECT, power_off->origin,
            "kubelet has no shutdownGracePeriod, so a power-off does not stop pods in order");
        findings_help(spec->findings, "set it in kubelet's config");
    }
    if (!doc_bool(watch, true) &&
        (doc_bool(power_off, false) || *doc_text_at(settings, "startUnit")))
        findings_warn(spec->findings, CODE_NO_EFFECT, watch->origin,
                      "notices are not watched for, so startUnit and powerOff have no effect");
}

static void check_webhook(Spec *spec) {
    const Doc *webhook = doc_get(spec_get(spec, SETTING_REPORT), "webhook");
    if (doc_count(webhook) && !doc_get(webhook, "url"))
        findings_warn(
            spec->findings, CODE_NO_EFFECT, (Origin){webhook->origin.source},
            "there is no report.webhook.url, so the webhook's other settings have no effect");
}

void upkeep_check(Spec *spec) {
    check_webhook(spec);
    check_dns_cache(spec);
    check_interruptions(spec);
}
