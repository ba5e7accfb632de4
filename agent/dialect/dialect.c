#include "nodeboot/dialect/dialect.h"

#include "al2/jinja.h"
#include "al2/jinja_part.h"
#include "dialects.h"
#include "mistakes.h"
#include "nodeboot/base/budget.h"
#include "nodeboot/dialect/agent.h"
#include "nodeboot/dialect/write.h"
#include "nodeboot/userdata/template.h"

typedef struct {
    const char *id, *name;
    const char *const *media_types;
    bool (*recognize)(Bytes text);
    /* A format has one of these two functions. It has neither if we recognise it but cannot read
     * it. */
    void (*read)(Reading *reading, const Source *source);
    void (*add_script)(Scripts *scripts, const Source *source);
} Format;

static bool has_line_starting(Bytes text, const char *const *starts) {
    Bytes line;
    while (bytes_take_line(&text, &line)) {
        for (const char *const *start = starts; *start; start++) {
            if (bytes_start_with(bytes_trim(line), *start))
                return true;
        }
    }
    return false;
}

static bool has_shebang(Bytes text) {
    return bytes_start_with(text, "#!") || bytes_start_with(text, "#cloud-boothook");
}

static bool is_cloud_config(Bytes text) {
    return bytes_start_with(text, "#cloud-config");
}

static bool is_include(Bytes text) {
    return bytes_start_with(text, "#include");
}

static bool is_windows(Bytes text) {
    return has_line_starting(text,
                             STRINGS("<powershell>", "<PowerShell>", "<script>", "[string]$"));
}

static bool is_ignition(Bytes text) {
    return bytes_start_with(text, "{") && bytes_contain(text, "\"ignition\"");
}

static bool is_node_config(Bytes text) {
    if (bytes_start_with(text, "{"))
        return bytes_contain(text, "NodeConfig") || bytes_contain(text, "node.eks.aws");
    return has_line_starting(
        text, STRINGS("apiVersion:", "kind:", "spec:", "\"apiVersion\"", "{\"apiVersion\""));
}

static bool is_bottlerocket(Bytes text) {
    return has_line_starting(text, STRINGS("[settings", "[[settings", "[ settings", "[\"settings\"",
                                           "['settings'", "settings.", "settings ",
                                           "settings=", "\"settings\"", "'settings'"));
}

static bool calls_to_join(Bytes text) {
    return bytes_contain(text, "/etc/eks/bootstrap.sh") || bytes_contain(text, "kubeadm join");
}

static bool is_join_configuration(Bytes text) {
    return bytes_contain(text, "kubeadm.k8s.io/") && bytes_contain(text, "JoinConfiguration");
}

static void read_agent_part(Reading *reading, const Source *source) {
    agent_settings_read(reading, source, NULL);
}

/* A first line that declares itself comes before any guess: a script may hold any other dialect. */
static const Format dialects[] = {
    {"script", "a script",
     STRINGS("text/x-shellscript", "text/cloud-boothook", "text/x-shellscript-per-boot",
             "text/x-shellscript-per-instance", "text/x-shellscript-per-once"),
     has_shebang, .add_script = scripts_add_shell},
    {"script", "cloud-config", STRINGS("text/cloud-config"), is_cloud_config,
     .add_script = scripts_add_cloud_config},
    {"include", "a list of URLs to include",
     STRINGS("text/x-include-url", "text/x-include-once-url"), is_include},
    {"windows", "Windows user data", NULL, is_windows, windows_read},
    {"ignition", "an Ignition config", STRINGS("application/vnd.coreos.ignition+json"), is_ignition,
     ignition_read},
    {"kubeadm", "a JoinConfiguration", NULL, is_join_configuration, join_configuration_read},
    {"nodeadm", "a NodeConfig", STRINGS("application/node.eks.aws"), is_node_config, nodeadm_read},
    {"bottlerocket", "Bottlerocket settings", STRINGS("application/toml"), is_bottlerocket,
     bottlerocket_read},
    {"nodeboot", "nodeboot's settings", STRINGS("application/vnd.nodeboot+yaml"), NULL,
     read_agent_part},
    {"script", "a script", NULL, calls_to_join, .add_script = scripts_add_shell},
};

static const Format *by_media_type(const char *media_type) {
    ARRAY_EACH (dialect, dialects) {
        if (dialect->media_types && text_in(media_type, dialect->media_types))
            return dialect;
    }
    return NULL;
}

static const Format *by_content(Bytes text) {
    text = bytes_trim(text);
    ARRAY_EACH (dialect, dialects) {
        if (dialect->recognize && dialect->recognize(text))
            return dialect;
    }
    return NULL;
}

const char *dialect_format(const Part *part) {
    const Format *declared = by_media_type(part->media_type),
                 *format = declared ? declared : by_content(part->source->text);
    return jinja_is_template(part) ? "script" : format ? format->id : NULL;
}

PartRole dialect_role(const Part *part) {
    if (jinja_is_template(part))
        return ROLE_OTHER;
    const Format *declared = by_media_type(part->media_type),
                 *apparent = by_content(part->source->text);
    const Format *dialect =
        declared && !(declared->add_script && apparent && apparent->recognize == is_cloud_config)
            ? declared
            : apparent;
    if (dialect && dialect->add_script)
        return dialect->recognize == is_cloud_config ? ROLE_CLOUD_CONFIG : ROLE_SCRIPT;
    return dialect && dialect->read && dialect->read != read_agent_part ? ROLE_SETTINGS
                                                                        : ROLE_OTHER;
}

static void report_unknown(Reading *reading, const Part *part, Origin origin) {
    if (part->source->part) {
        findings_warn(
            reading->findings, CODE_UNKNOWN_DIALECT, origin,
            "MIME part %u, of type %s, is in no dialect that nodeboot reads; it is ignored",
            part->source->part, part->media_type ? part->media_type : "text/plain");
    } else {
        findings_error(reading->findings, CODE_UNKNOWN_DIALECT, origin,
                       "this is in no dialect that nodeboot reads");
        reading->partial = true;
    }
    findings_help(reading->findings, "nodeboot reads a NodeConfig, Bottlerocket's [settings], and "
                                     "a script or cloud-config that calls /etc/eks/bootstrap.sh or "
                                     "kubeadm join; a script starts with '#!'");
    template_check(reading->findings, part->source);
}

static const Format *choose(Reading *reading, const Part *part, Origin origin) {
    const Format *declared = by_media_type(part->media_type),
                 *apparent = by_content(part->source->text);
    bool is_generic = !part->media_type ||
                      TEXT_IN(part->media_type, "text/plain", "text/x-not-multipart",
                              "application/octet-stream") ||
                      strstr(part->media_type, "gzip");

    if (declared && declared->add_script &&
        mistakes_find_misplaced_settings(reading->findings, part))
        return NULL;
    /* cloud-init also retypes a script part by its first line. */
    if (declared && declared->add_script && apparent && apparent->recognize == is_cloud_config)
        return apparent;
    if (declared)
        return declared;
    if (!apparent)
        report_unknown(reading, part, origin);
    else if (!is_generic)
        findings_warn(reading->findings, CODE_MIME_TYPE, origin,
                      "MIME part %u has the type %s, but holds %s; reading it as that",
                      part->source->part, part->media_type, apparent->name);
    return apparent;
}

/* Scripts, PowerShell and Ignition's units have a `${name}` of their own. */
static void check_for_mistakes(Findings *findings, const Format *dialect, const Part *part) {
    if (dialect->add_script == scripts_add_shell)
        mistakes_check_script(findings, part);
    else if (dialect->add_script)
        mistakes_check_cloud_config(findings, part->source);
    else if (dialect->read == windows_read || dialect->read == ignition_read)
        template_report_directive(findings, part->source);
    else
        template_check(findings, part->source);
}

void reading_notice_programs(Reading *reading, Bytes text) {
    /* Signs of a change to where containerd gets images from, whom it trusts, or where they go. */
    static const char *const runtime_words[] = {
        "containerd", "nodeadm", "/etc/eks", "/var/lib", "mount", "mkfs",  "disk",
        "fs_setup",   "proxy",   "PROXY",    "cert",     "trust", "reboot"};
    for (Bytes line; bytes_take_line(&text, &line);) {
        if (bytes_start_with(bytes_trim(line), "#"))
            continue;
        reading->names_kubeadm |= bytes_contain(line, "kubeadm");
        reading->names_eks_tool |=
            bytes_contain(line, "/etc/eks/") || bytes_contain(line, "nodeadm");
        ARRAY_EACH (word, runtime_words)
            reading->may_change_runtime |= bytes_contain(line, *word);
    }
}

Layer *reading_add_layer(Reading *reading, const Dialect *dialect, Origin origin) {
    Layer *layer = layer_new(reading->findings, dialect, origin);
    VECTOR_PUSH(reading->arena, &reading->layers, layer);
    return layer;
}

const Source *reading_delivered(Reading *reading, const Doc *path) {
    const Doc *content = doc_get(reading->delivered, path->text);
    if (!content)
        reading->awaited_file = path;
    return content
               ? source_new(reading->arena, path->text, (Bytes){content->text, content->text_size})
               : NULL;
}

void dialect_read(Reading *reading, const Parts *parts) {
    if (secret_stub_read(reading, parts))
        return;
    Scripts *scripts = scripts_new(reading);
    size_t errors = findings_errors(reading->findings);
    VECTOR_EACH (given, parts) {
        budget_at((Origin){given->source});
        const Part part =
            jinja_is_template(given) ? jinja_part_open(reading, given, parts->count == 1) : *given;
        Origin origin = {.source = part.source, .line = 1};
        const Format *dialect = part.source ? choose(reading, &part, origin) : NULL;
        if (!dialect)
            continue;
        check_for_mistakes(reading->findings, dialect, &part);
        if (dialect->read && !(dialect->read == windows_read && reading->is_for_boot)) {
            dialect->read(reading, part.source);
        } else if (dialect->add_script) {
            dialect->add_script(scripts, part.source);
            reading_notice_programs(reading, part.source->text);
            reading->has_scripts = true;
        } else if (dialect->recognize == is_include && reading->runs_scripts) {
            reading->has_scripts = reading->may_change_runtime = true;
        } else {
            bool is_all = parts->count == 1;
            findings_add(reading->findings, is_all ? SEVERITY_ERROR : SEVERITY_WARNING,
                         CODE_UNSUPPORTED_FORMAT, origin,
                         "this is %s, which a node of nodeboot's cannot use", dialect->name);
            reading->partial |= is_all;
        }
    }
    scripts_finish(scripts);
    VECTOR_EACH (part, parts) {
        if (findings_errors(reading->findings) > errors)
            mistakes_point_out_lookalikes(reading->findings, part->source);
    }
}
