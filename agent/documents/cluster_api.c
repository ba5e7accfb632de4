/* Cluster API's KubeadmConfig and its template, as the cloud-config that its bootstrap provider
 * writes for a worker (bootstrap/kubeadm in cluster-api). With `format: ignition` the same files
 * are written, and the same commands run. */

#include "kinds.h"
#include "nodeboot/doc/expect.h"
#include "nodeboot/doc/yaml.h"
#include "placeholders.h"

#define SPEC_KEYS                                                                                  \
    "bootCommands clusterConfiguration diskSetup files format ignition initConfiguration "         \
    "joinConfiguration mounts ntp "                                                                \
    "postKubeadmCommands preKubeadmCommands useExperimentalRetryJoin users verbosity"
#define FILE_KEYS "append content contentFormat contentFrom encoding owner path permissions"
/* Ours is laid out in another way than Cluster API's, so no command must find it to edit it. */
#define JOIN_CONFIG_PATH "/run/kubeadm/as-given.yaml"

enum { V1BETA4_MINOR = 31 };

/* v1beta3 has a map, and v1beta4 a list. Cluster API takes either, and writes the right one. */
static Doc *arguments_for(Arena *arena, Doc *given, bool is_beta4) {
    if (given->kind != (is_beta4 ? DOC_MAP : DOC_LIST))
        return given;
    Doc *arguments = doc_new(arena, is_beta4 ? DOC_LIST : DOC_MAP, given->origin);
    DOC_EACH (entry, given) {
        Doc *name = doc_get(entry->value, "name"), *value = doc_get(entry->value, "value");
        if (is_beta4) {
            Doc *item = doc_new(arena, DOC_MAP, entry->origin);
            doc_set_string(item, "name", entry->key);
            doc_set(item, "value", entry->value);
            doc_append(arguments, item);
        } else if (name) {
            doc_put(arguments, bytes_of(name->text), name->origin,
                    value ? value : doc_new_string(arena, "", name->origin));
        }
    }
    return arguments;
}

static void rewrite_timeouts(Arena *arena, Doc *join) {
    DOC_EACH (entry, doc_take(join, "timeouts")) {
        bool is_seconds = entry->key && text_ends_with(entry->key, "Seconds");
        if (entry->key)
            doc_put(doc_ensure(join, "timeouts", DOC_MAP),
                    bytes_of(text_without_suffix(arena, entry->key, "Seconds")), entry->origin,
                    doc_new_string(
                        arena,
                        arena_printf(arena, "%s%s", entry->value->text, is_seconds ? "s" : ""),
                        entry->value->origin));
    }
}

/* The controller fills in whatever the user leaves out of the discovery. */
static void complete_discovery(const Launch *launch, Doc *join) {
    static const char example[] =
        "{apiServerEndpoint: 'cluster.example:6443', token: abcdef.0123456789abcdef, caCertHashes: "
        "['sha256:0000000000000000000000000000000000000000000000000000000000000000']}";
    Doc *discovery = doc_ensure(join, "discovery", DOC_MAP);
    /* It also writes the file for this. */
    if (doc_at(discovery, "file.kubeConfig"))
        doc_take(discovery, "file");
    if (doc_is_set(doc_get(discovery, "file")))
        return;
    Doc *token = doc_ensure(discovery, "bootstrapToken", DOC_MAP);
    DOC_EACH (entry, yaml_built_in(launch->arena, "Cluster API", example)) {
        const Doc *given = doc_get(token, entry->key);
        if (!doc_is_set(given) || !(given->count || *given->text))
            doc_set(token, entry->key, entry->value);
    }
}

static Doc *join_configuration(Placeholders *placeholders) {
    const Launch *launch = placeholders->launch;
    Arena *arena = launch->arena;
    const Doc *given =
        manifest_get(launch->findings, launch->resource->spec, "joinConfiguration", DOC_MAP);
    Doc *join = given ? doc_copy(arena, given) : doc_new(arena, DOC_MAP, launch->resource->origin);
    placeholders_drop(placeholders, join);
    unsigned major, minor = V1BETA4_MINOR;
    if (launch->facts->kubelet_version)
        version_parse(launch->facts->kubelet_version, &major, &minor);
    doc_set_string(join, "apiVersion",
                   minor >= V1BETA4_MINOR ? "kubeadm.k8s.io/v1beta4" : "kubeadm.k8s.io/v1beta3");
    doc_set_string(join, "kind", "JoinConfiguration");
    complete_discovery(launch, join);
    rewrite_timeouts(arena, join);

    Doc *node = doc_ensure(join, "nodeRegistration", DOC_MAP),
        *arguments = doc_get(node, "kubeletExtraArgs"),
        *taint = doc_new(arena, DOC_MAP, launch->own);
    if (arguments)
        doc_set(node, "kubeletExtraArgs", arguments_for(arena, arguments, minor >= V1BETA4_MINOR));
    doc_set_string(taint, "key", "node.cluster.x-k8s.io/uninitialized");
    doc_set_string(taint, "effect", "NoSchedule");
    if (!doc_is_set(doc_get(node, "taints")) || doc_is(doc_get(node, "taints"), DOC_LIST))
        doc_append(doc_ensure(node, "taints", DOC_LIST), taint);
    return join;
}

static void compose_file(Placeholders *placeholders, Composer *out, const Doc *file) {
    Launch *launch = placeholders->launch;
    Doc *copy = doc_copy(launch->arena, file);
    const Doc *content = doc_take(copy, "content"), *path = doc_get(file, "path");
    manifest_check_keys(launch->findings, file, "a file", FILE_KEYS);
    compose(out, file->origin, "-\n");
    if (doc_string(path))
        doc_set(copy, "path",
                doc_new_string(launch->arena, placeholders_fill(placeholders, path)->text.data,
                               path->origin));
    DOC_EACH (entry, copy) {
        if (!TEXT_IN(entry->key, "path", "permissions", "encoding", "append") ||
            entry->value->count)
            continue;
        compose(out, entry->origin, "  %s: ", entry->key);
        compose_value(out, entry->value, AS_YAML);
        compose(out, entry->origin, "\n");
    }
    /* The reader takes a file with a source as one whose content is not known. */
    bool is_known = content && !doc_is_set(doc_get(file, "contentFrom")) &&
                    !text_equal(doc_text_at(file, "contentFormat"), "Template");
    compose(out, file->origin, "  %s", is_known ? "content: " : "source: elsewhere\n");
    if (is_known)
        compose_block(out, placeholders_fill(placeholders, content), 2);
}

static void compose_commands(Placeholders *placeholders, Composer *out, const char *key) {
    const Launch *launch = placeholders->launch;
    DOC_EACH (command, manifest_get(launch->findings, launch->resource->spec, key, DOC_LIST)) {
        if (!expect_string(launch->findings, command->value, "a command"))
            continue;
        compose(out, command->origin, "- ");
        compose_block(out, placeholders_fill(placeholders, command->value), 0);
    }
}

/* NULL if no command or file names the JoinConfiguration's file. */
static const char *find_edits(const Launch *launch) {
    Buffer edits = {launch->arena};
    for (const char *const *key = STRINGS("files", "preKubeadmCommands"); *key; key++) {
        DOC_EACH (item, doc_get(launch->resource->spec, *key)) {
            const Doc *text =
                doc_is(item->value, DOC_MAP) ? doc_get(item->value, "content") : item->value;
            if (!text || !(strstr(text->text, "kubeadm-join-config.yaml") ||
                           strstr(text->text, "/etc/kubeadm.yml")))
                continue;
            if (!edits.size)
                findings_note(launch->findings, CODE_NOT_CHECKED, text->origin,
                              "this may change the JoinConfiguration on the node; it is checked as "
                              "it stands here");
            buffer_add(&edits, text->text);
        }
    }
    return edits.data;
}

static void assemble(Launch *launch) {
    const Resource *resource = launch->resource;
    const Doc *spec = resource->spec, *manifest = resource->parent;
    Origin place = resource->origin;
    Placeholders placeholders = {.launch = launch,
                                 .is_template =
                                     strstr(doc_text_at(manifest, "metadata.name"), "${") ||
                                     strstr(doc_text_at(manifest, "metadata.namespace"), "${"),
                                 .edits = find_edits(launch),
                                 .has_jinja = !text_equal(doc_text_at(spec, "format"), "ignition")};
    Composer out = composer_new(launch->arena, resource->input.name);
    compose(&out, place, "%s#cloud-config\nwrite_files:\n",
            placeholders.has_jinja ? "## template: jinja\n" : "");
    DOC_EACH (file, manifest_get(launch->findings, spec, "files", DOC_LIST)) {
        if (expect_map(launch->findings, file->value, "a file"))
            compose_file(&placeholders, &out, file->value);
    }
    compose(&out, place, "- path: " JOIN_CONFIG_PATH "\n  content: |\n");
    out.indent = 4;
    compose_value(&out, join_configuration(&placeholders), AS_YAML);
    out.indent = 0;
    compose(&out, place, "\nbootcmd:\n");
    compose_commands(&placeholders, &out, "bootCommands");
    compose(&out, place, "runcmd:\n");
    compose_commands(&placeholders, &out, "preKubeadmCommands");
    compose(&out, place, "- |\n  kubeadm join --config " JOIN_CONFIG_PATH "\n");
    compose_commands(&placeholders, &out, "postKubeadmCommands");
    launch_add(launch, &out, NULL, false);
}

static bool is_for_windows(const Doc *spec) {
    bool found =
        text_after(doc_text_at(spec, "joinConfiguration.nodeRegistration.criSocket"), "npipe:");
    DOC_EACH (file, doc_get(spec, "files"))
        found |= strchr(doc_text_at(file->value, "path"), ':') != NULL;
    return found;
}

void kubeadm_config_read(Document *document, const Doc *manifest, const char *name) {
    Resource *resource = resource_add(document, name, doc_get(manifest, "kind")->origin);
    Findings *findings = &resource->findings;
    manifest_check_keys(findings, manifest, "a manifest", MANIFEST_KEYS);
    const Doc *spec = manifest_get(findings, manifest, "spec", DOC_MAP);
    if (text_ends_with(doc_text_at(manifest, "kind"), "Template")) {
        manifest_check_keys(findings, spec, "spec", "template");
        const Doc *inner = manifest_get(findings, spec, "template", DOC_MAP);
        manifest_check_keys(findings, inner, "spec.template", "metadata spec");
        spec = manifest_get(findings, inner, "spec", DOC_MAP);
    }
    manifest_check_keys(findings, spec, "a KubeadmConfig", SPEC_KEYS);
    resource->spec = spec;
    resource->parent = manifest;
    resource->launcher = LAUNCHER_CLUSTER_API;
    resource->assemble = assemble;

    const Doc *join = doc_get(spec, "joinConfiguration");
    if (doc_is_set(doc_get(join, "controlPlane")) ||
        (!join && doc_count(doc_get(spec, "initConfiguration"))))
        resource_leave_out(resource, SEVERITY_NOTE, resource->origin, "it is for a control plane");
    else if (is_for_windows(spec))
        resource_leave_out(resource, SEVERITY_NOTE, resource->origin, "it is for Windows");
    else if (doc_count(doc_get(spec, "ignition")))
        findings_note(findings, CODE_NOT_CHECKED, doc_get(spec, "ignition")->origin,
                      "this additional config for Ignition is not checked");
}
