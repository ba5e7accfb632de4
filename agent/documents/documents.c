/* Recognises a file by its content, and hands it to the reader of its kind. */

#include <ctype.h>

#include "kinds.h"
#include "looks.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/base/suggest.h"
#include "nodeboot/doc/yaml.h"
#include "nodeboot/userdata/tidy.h"

static const struct {
    const char *group, *kind;
    ManifestReader *read;
} manifest_kinds[] = {
    {"karpenter.k8s.aws/", "EC2NodeClass", karpenter_read},
    {"eksctl.io/", "ClusterConfig", eksctl_read},
    {"bootstrap.cluster.x-k8s.io/", "KubeadmConfig", kubeadm_config_read},
    {"bootstrap.cluster.x-k8s.io/", "KubeadmConfigTemplate", kubeadm_config_read},
};

static JsonReader *const json_kinds[] = {terraform_read, aws_cli_read};

enum { MAX_KIND_DISTANCE = 2 };

/* Whether a file that cannot be parsed was meant to be Terraform's or the AWS CLI's. */
static bool has_json_mark(Bytes text) {
    return bytes_contain(text, "\"format_version\"") ||
           bytes_contain(text, "\"LaunchTemplateData\"") || bytes_contain(text, "\"UserData\"");
}

static bool names_a_group(Bytes text) {
    ARRAY_EACH (row, manifest_kinds) {
        if (bytes_contain(text, row->group))
            return true;
    }
    return false;
}

static bool names_a_kind(Bytes text) {
    ARRAY_EACH (row, manifest_kinds) {
        if (bytes_contain(text, row->kind))
            return true;
    }
    return false;
}

static void read_manifest(Document *document, const Doc *manifest) {
    Findings *findings = &document->findings;
    const char *kind = doc_text_at(manifest, "kind");
    Suggestion suggestion = {kind};
    const char *version = doc_text_at(manifest, "apiVersion");
    ARRAY_EACH (row, manifest_kinds) {
        if (*version ? text_after(version, row->group) && !*kind : text_equal(kind, row->kind)) {
            findings_error(findings, CODE_WRONG_KIND, manifest->origin, "this manifest has no %s",
                           *kind ? "apiVersion" : "kind");
            return;
        }
        if (!text_after(version, row->group))
            continue;
        if (text_equal(kind, row->kind)) {
            row->read(document, manifest,
                      arena_printf(findings->arena, "%s/%s", kind,
                                   doc_text_at(manifest, "metadata.name")));
            return;
        }
        suggestion_offer(&suggestion, row->kind);
    }
    if (suggestion.nearest && suggestion.distance <= MAX_KIND_DISTANCE) {
        findings_error(findings, CODE_WRONG_KIND, doc_get(manifest, "kind")->origin,
                       "there is no kind '%s'", kind);
        findings_suggest(findings, suggestion.nearest);
    }
    DOC_EACH (item, text_ends_with(kind, "List") ? doc_get(manifest, "items") : NULL)
        read_manifest(document, item->value);
}

static Bytes token_at(JsonPlace place) {
    return place.at ? (Bytes){place.at, strcspn(place.at, ",}")} : bytes_of("");
}

static void read_json_manifest(Document *document, JsonPlace manifest) {
    JsonPlace items = json_get(manifest, "items"), version = json_get(manifest, "apiVersion");
    JSON_EACH (item, items)
        read_json_manifest(document, item.value);
    if (!items.at && names_a_group(token_at(version)))
        read_manifest(document, json_to_doc(&document->findings, manifest));
}

typedef enum { FILE_IS_READ, FILE_IS_USER_DATA, FILE_IS_UNKNOWN } Verdict;

static bool is_user_datas_manifest(Bytes version, Bytes kind) {
    return bytes_contain(version, "node.eks.aws") || bytes_contain(kind, "JoinConfiguration") ||
           (bytes_contain(kind, "NodeConfig") && !bytes_contain(version, "."));
}

static Verdict read_json(Document *document, const char *name, Bytes text,
                         DocumentOptions options) {
    JsonPlace top;
    if (!json_open(name, text, &top)) {
        /* A manifest may be YAML in flow style, whose reader also says more about a mistake. */
        if (*first_statement(text).data == '"' || !has_json_mark(text) ||
            (bytes_contain(text, "apiVersion") && !bytes_contain(text, "\"format_version\"")))
            return FILE_IS_UNKNOWN;
        Origin origin = json_origin(document->findings.arena, top);
        origin.secret = true;
        findings_error(&document->findings, CODE_SYNTAX_ERROR, origin, "this is not valid JSON%s",
                       *top.at ? "" : ": it is cut short");
        return FILE_IS_READ;
    }
    ARRAY_EACH (read, json_kinds) {
        if ((*read)(document, top, options))
            return FILE_IS_READ;
    }
    Bytes version = token_at(json_get(top, "apiVersion")), kind = token_at(json_get(top, "kind"));
    if (is_user_datas_manifest(version, kind) || json_get(top, "ignition").at)
        return FILE_IS_USER_DATA;
    if (!version.size || !kind.size)
        return options.is_unasked ? FILE_IS_READ : FILE_IS_USER_DATA;
    read_json_manifest(document, top);
    return FILE_IS_READ;
}

/* One document of a YAML stream, and the lines of its two top keys. */
typedef struct {
    Bytes text, version, kind;
    unsigned line_count;
} Chunk;

static bool has_key(Bytes line, const char *key) {
    return line.size &&
           bytes_start_with(bytes_from(line, *line.data == '"' || *line.data == '\''), key);
}

static Chunk take_chunk(Bytes *rest) {
    Chunk chunk = {{rest->data, 0}, bytes_of(""), bytes_of("")};
    Bytes line, after = *rest;
    while (bytes_take_line(&after, &line)) {
        if (chunk.line_count && bytes_start_with(line, "---") &&
            (line.size == 3 || isblank((unsigned char)line.data[3])))
            break;
        chunk.version = has_key(line, "apiVersion") ? line : chunk.version;
        chunk.kind = has_key(line, "kind") ? line : chunk.kind;
        chunk.line_count++;
        *rest = after;
    }
    chunk.text.size = (size_t)(rest->data - chunk.text.data);
    return chunk;
}

static void read_chunk(Document *document, const Source *source, Chunk chunk,
                       DocumentOptions options) {
    Findings *findings = &document->findings, own = {findings->arena};
    size_t count = document->resources.count;
    const Doc *manifest = yaml_read(&own, source);
    read_manifest(document, manifest);
    if (!manifest && bytes_contain(chunk.text, "{{") && !bytes_contain(chunk.text, "{{ ds.")) {
        findings_add(findings, options.is_unasked ? SEVERITY_WARNING : SEVERITY_ERROR,
                     CODE_UNRENDERED_TEMPLATE,
                     source_locate(source, strstr(source->text.data, "{{"), 2),
                     "this looks like a template that is not rendered yet, so it is not checked");
        findings_help(findings, "check its output, as in: helm template . | nodeboot check -");
        return;
    }
    VECTOR_EACH (finding, &own.list) {
        if (!manifest || document->resources.count > count)
            findings_repeat(findings, finding->severity, finding);
    }
}

/* Only the documents that may hold user data are parsed, so a mistake in another does no harm. */
static Verdict read_yaml(Document *document, const char *name, Bytes text,
                         DocumentOptions options) {
    SCOPED_ARENA Arena *scratch = arena_new();
    text = tidy_lone_returns(scratch, text);
    Bytes indent = tidy_common_indent(text), rest = tidy_lines(scratch, text, indent);
    bool has_manifest = false, has_user_data = false;
    for (unsigned lines_before = 0; rest.size;) {
        Chunk chunk = take_chunk(&rest);
        has_manifest |= chunk.version.size && chunk.kind.size;
        has_user_data |= is_user_datas_manifest(chunk.version, chunk.kind);
        /* In flow style, or with the value below its key, the line does not tell. */
        bool may_hide_one =
            bytes_contain(chunk.kind, "List") ||
            (!bytes_contain(chunk.version, "/") && !bytes_contain(chunk.version, "v1") &&
             bytes_contain(chunk.text, "apiVersion") &&
             (chunk.version.size || bytes_contain(chunk.text, "{")));
        if ((names_a_group(may_hide_one ? chunk.text : chunk.version) ||
             (!chunk.version.size && names_a_kind(chunk.kind))) &&
            file_has_room(&document->findings, name)) {
            Source *source = source_new(document->findings.arena, name, chunk.text);
            source->lines_before = lines_before;
            source->indent = (unsigned)indent.size;
            read_chunk(document, source, chunk, options);
        }
        lines_before += chunk.line_count;
    }
    if (document->resources.count || document->findings.list.count)
        return FILE_IS_READ;
    return has_user_data ? FILE_IS_USER_DATA : has_manifest ? FILE_IS_READ : FILE_IS_UNKNOWN;
}

size_t document_max_bytes(Bytes start) {
    start = tidy_skip_bom(start);
    return may_be_json(start)   ? LIMIT_JSON_BYTES
           : may_be_yaml(start) ? LIMIT_YAML_BYTES
                                : LIMIT_INPUT_BYTES;
}

static void add_plain(Document *document, const char *name, Bytes data, DocumentOptions options) {
    Source *source = ARENA_NEW(document->findings.arena, Source);
    *source = (Source){.name = name, .text = data};
    Resource *resource = resource_add(document, NULL, (Origin){source});
    resource_set_user_data(resource, source, options.launcher);
    resource->input.data = data;
    if (resource->launcher == LAUNCHER_NONE)
        resource->input.assembler = NULL;
}

static Verdict read_wrapper(Document *document, const char *name, Bytes text,
                            DocumentOptions options) {
    Verdict verdict = FILE_IS_UNKNOWN;
    bool is_json = may_be_json(text);
    size_t max_bytes = document_max_bytes(text);
    if (max_bytes > LIMIT_INPUT_BYTES && text.size > max_bytes) {
        if (options.is_unasked && !has_json_mark(text) && !names_a_group(text))
            return FILE_IS_READ;
        findings_error(&document->findings, CODE_TOO_LARGE,
                       (Origin){source_new(document->findings.arena, name, bytes_of(""))},
                       "the file is larger than %zu MiB, the most that nodeboot reads as %s",
                       max_bytes / MIB, is_json ? "JSON" : "YAML");
        findings_help(&document->findings, "split it, or take out what holds no user data");
        return FILE_IS_READ;
    }
    if (is_json)
        verdict = read_json(document, name, text, options);
    if (verdict == FILE_IS_UNKNOWN && text.size <= LIMIT_YAML_BYTES && may_be_yaml(text))
        verdict = read_yaml(document, name, text, options);
    return verdict;
}

Document *document_read(Arena *arena, const char *name, Bytes data, DocumentOptions options) {
    Document *document = ARENA_NEW(arena, Document);
    document->findings.arena = arena;
    Verdict verdict = read_wrapper(document, name, tidy_skip_bom(data), options);
    if (verdict == FILE_IS_USER_DATA ||
        (verdict == FILE_IS_UNKNOWN &&
         (!options.is_unasked || looks_like_user_data(data, options))))
        add_plain(document, name, data, options);
    return document;
}
