#include "nodeboot/dialect/node_config.h"

#include "nodeboot/doc/merge.h"
#include "nodeboot/doc/toml.h"
#include "nodeboot/doc/yaml.h"

static Doc *toml_in(Findings *findings, const Doc *text) {
    return toml_read(findings,
                     source_embed(findings->arena, text->origin, "containerd.config", text->text),
                     TOML_STRICT);
}

/* Two fields do not simply replace: flags add up, and containerd's TOML is merged. */
static void carry_over(Findings *findings, const Doc *earlier, Doc *later) {
    Arena *arena = findings->arena;
    Doc *flags = doc_copy(arena, doc_at(earlier, "spec.kubelet.flags"));
    const Doc *old_toml = doc_at(earlier, "spec.containerd.config"),
              *new_toml = doc_at(later, "spec.containerd.config");

    if (doc_is(flags, DOC_LIST)) {
        DOC_EACH (flag, doc_at(later, "spec.kubelet.flags"))
            doc_append(flags, flag->value);
        doc_set_at(later, "spec.kubelet.flags", flags);
    }
    const Doc *toml =
        doc_string(old_toml) && doc_string(new_toml)
            ? doc_merge(arena, toml_in(findings, old_toml), toml_in(findings, new_toml))
            : NULL;
    if (toml)
        doc_set_at(later, "spec.containerd.config",
                   doc_new_string(arena, toml_write(arena, toml), later->origin));
}

Doc *node_config_merge(Findings *findings, Doc *merged, const Parts *parts) {
    VECTOR_EACH (part, parts) {
        bool is_declared = text_equal(part->media_type, "application/node.eks.aws");
        Doc *doc = yaml_read(is_declared ? findings : &(Findings){findings->arena}, part->source);
        if (!text_equal(doc_string(doc_get(doc, "kind")), "NodeConfig"))
            continue;
        carry_over(findings, merged, doc);
        merged = doc_merge(findings->arena, merged, doc);
    }
    return merged;
}
