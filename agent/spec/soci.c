/* The SOCI snapshotter: whether it is on, and how it pulls in parallel. */

#include "containerd_config.h"
#include "nodeboot/doc/merge.h"
#include "nodeboot/doc/yaml.h"

enum { SOCI_MIN_CPUS = 4, SOCI_MIN_MEMORY_MIB = 7 * 1024 };

static const char nodeadm_tuning[] = "concurrent_download_chunk_size: 16mb\n"
                                     "discard_unpacked_layers: true\n"
                                     "max_concurrent_downloads: -1\n"
                                     "max_concurrent_downloads_per_image: 20\n"
                                     "max_concurrent_unpacks: -1\n"
                                     "max_concurrent_unpacks_per_image: 12\n";
/* From packages/soci-snapshotter in bottlerocket-core-kit. */
static const char bottlerocket_tuning[] = "discard_unpacked_layers: false\n"
                                          "max_concurrent_downloads: -1\n"
                                          "max_concurrent_downloads_per_image: 3\n"
                                          "max_concurrent_unpacks: -1\n"
                                          "max_concurrent_unpacks_per_image: 1\n";

/* SOCI exits if one image may have more than all together (checkParallelPullUnpack). */
static void settle_limit(Spec *spec, Doc *tuning, const char *what) {
    const char *key = arena_printf(spec->arena, "max_concurrent_%s", what);
    Doc *total = doc_get(tuning, key),
        *each = doc_get(tuning, arena_printf(spec->arena, "%s_per_image", key));
    if (doc_int(total, 0) <= 0 || doc_int(each, 0) <= total->integer)
        return;
    if (origin_is_built_in(each->origin))
        *each = *total;
    else
        findings_error(spec->findings, CODE_SOCI, each->origin,
                       "SOCI exits if its %s for one image, %s, are more than its total, %s", what,
                       each->text, total->text);
}

/* parseSize in SOCI's config/parallel.go takes a string, whose "mb" is a MiB. It knows no "mib". */
static void settle_chunk_size(Spec *spec, Doc *size) {
    if (!size)
        return;
    const char *text = text_replace(spec->arena, text_lower(spec->arena, size->text), "ib", "b");
    const char *unit = text + strspn(text, TEXT_DIGITS);
    bool has_number = unit > text;
    if (*unit == '.' && strspn(unit + 1, TEXT_DIGITS))
        unit += 1 + strspn(unit + 1, TEXT_DIGITS);

    if (TEXT_IN(text, "unlimited", ""))
        text = "";
    else if (!has_number || !TEXT_IN(unit + strspn(unit, " "), "", "b", "kb", "mb", "gb"))
        findings_error(spec->findings, CODE_SOCI, size->origin,
                       "SOCI's chunk size must be a size such as \"16mb\", or \"unlimited\"");
    *size = *doc_new_string(spec->arena, text, size->origin);
}

static bool is_usable(Spec *spec, const Doc *wanted) {
    const Facts *facts = spec->facts;
    Strings missing = doc_strings(spec->arena, facts->missing_units);
    bool is_missing = strings_contain(&missing, "soci-snapshotter.service");
    bool is_small = facts->cpus < SOCI_MIN_CPUS ||
                    (facts->memory_mib && facts->memory_mib < SOCI_MIN_MEMORY_MIB);

    /* Bottlerocket has no minimum size. A small node still boots if its image lacks SOCI. */
    if (is_small && !pulls_as_bottlerocket(spec))
        findings_note(spec->findings, CODE_SOCI, wanted->origin,
                      "SOCI is left off: as under nodeadm, it takes %d CPUs and %d GiB",
                      SOCI_MIN_CPUS, SOCI_MIN_MEMORY_MIB / 1024);
    else if (is_missing)
        findings_add(spec->findings, is_small ? SEVERITY_WARNING : SEVERITY_ERROR, CODE_SOCI,
                     wanted->origin,
                     "SOCI is asked for, but the image has no soci-snapshotter.service");
    else
        return true;
    return false;
}

void soci_resolve(Spec *spec) {
    Doc *wanted = spec_get(spec, SETTING_SOCI), *given = spec_get(spec, SETTING_SOCI_TUNING);
    if (!doc_bool(wanted, false)) {
        if (given) {
            findings_warn(spec->findings, CODE_SOCI, given->origin,
                          "SOCI is off, so its tuning has no effect");
            findings_help(spec->findings, "set settings.container-runtime.snapshotter to \"soci\"");
        }
        return;
    }
    if (!is_usable(spec, wanted)) {
        *wanted = *doc_new_bool(spec->arena, false, wanted->origin);
        return;
    }
    doc_set(spec_get(spec, SETTING_KUBELET_CONFIG), "imageServiceEndpoint",
            doc_new_string(spec->arena, "unix://" SOCI_SOCKET, wanted->origin));

    const char *defaults = pulls_as_bottlerocket(spec) ? bottlerocket_tuning : nodeadm_tuning;
    Doc *tuning =
        doc_merge(spec->arena, yaml_built_in(spec->arena, DEFAULT_ORIGIN, defaults), given);
    settle_limit(spec, tuning, "downloads");
    settle_limit(spec, tuning, "unpacks");
    settle_chunk_size(spec, doc_get(tuning, "concurrent_download_chunk_size"));
    spec->merged.settings[SETTING_SOCI_TUNING] = tuning;
}
