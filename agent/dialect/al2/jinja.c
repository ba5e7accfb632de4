/* On EC2 the variables are a closed list. Elsewhere ds.meta_data is the platform's own metadata,
 * whose keys may be the operator's. */

#include "jinja.h"

#include <strings.h>

#include "nodeboot/base/cost.h"

#define HEADER "## template: jinja"
#define IDENTITY "ds/dynamic/instance-identity/document/"
#define METADATA "ds/meta-data/"

enum { KEYS_MAX = 5, SHOWN_MAX_BYTES = 60 };

typedef struct {
    Findings *findings;
    Severity severity;
    Arena *arena;
    const Source *source;
    const Facts *facts;
    Needs *needs;
} Template;

typedef struct {
    const char *path;  /* its keys, with slashes between them */
    const char *value; /* from the facts */
} Variable;

/* What follows the first line, if that starts as the header does. Otherwise NULL. */
static const char *after_header(const char *text) {
    if (strncasecmp(text, HEADER, strlen(HEADER)) != 0)
        return NULL;
    const char *end = text + strcspn(text, "\n");
    return *end ? end + 1 : end;
}

static const char *skip_space(const char *text) {
    return text + strspn(text, TEXT_SPACE);
}

bool jinja_is_template(const Part *part) {
    if (text_equal(part->media_type, "text/jinja2"))
        return true;
    if (part->media_type && !strstr(part->media_type, "zip") &&
        !TEXT_IN(part->media_type, "text/plain", "text/x-not-multipart", "text/x-shellscript"))
        return false;
    /* To nodeadm and Bottlerocket, the header is a comment. */
    const char *body = after_header(skip_space(part->source->text.data));
    for (const char *const *start = STRINGS("#!", "#cloud-", "{%", "{#"); body && *start; start++) {
        if (text_after(skip_space(body), *start))
            return true;
    }
    return false;
}

/* Reads `a.b['c']["d"] }}`, and moves past it. Gives no keys for anything else. */
static Strings read_keys(Arena *arena, const char **at) {
    Strings keys = {0};
    const char *next = *at + strspn(*at, " \t");
    do {
        bool is_quoted = keys.count && *next == '[';
        if (is_quoted && next[1] != '\'' && next[1] != '"')
            return (Strings){0};
        const char *key = next + (is_quoted ? 2 : keys.count > 0);
        size_t size = strspn(key, is_quoted ? TEXT_ALNUM "_-" : TEXT_ALNUM "_");
        if (!size || (is_quoted && (key[size] != next[1] || key[size + 1] != ']')))
            return (Strings){0};
        VECTOR_PUSH(arena, &keys, arena_copy(arena, key, size));
        next = key + size + (is_quoted ? 2 : 0);
    } while (keys.count < KEYS_MAX && (*next == '.' || *next == '['));

    next = text_after(next + strspn(next, " \t"), "}}");
    *at = next ? next : *at;
    return next ? keys : (Strings){0};
}

/* A key also goes by a name with underscores for its dashes. Those of v1 are also at the top. */
static bool is_named(const char *path, const Strings *keys) {
    if (keys->count == 1 && text_after(path, "v1/"))
        path = text_after(path, "v1/");
    VECTOR_EACH (key, keys) {
        size_t size = strcspn(path, "/");
        bool is_alias = !strchr(*key, '-');
        for (size_t i = 0; i < size; i++) {
            if ((*key)[i] != (is_alias && path[i] == '-' ? '_' : path[i]))
                return false;
        }
        if ((*key)[size])
            return false;
        path += size + (path[size] == '/');
    }
    return !*path;
}

static bool find_among(const Variable *variables, size_t count, const Strings *keys,
                       Variable *ret_variable) {
    for (size_t i = 0; i < count; i++) {
        if (is_named(variables[i].path, keys)) {
            *ret_variable = variables[i];
            return true;
        }
    }
    return false;
}

static bool find_on_ec2(const Facts *facts, const Strings *keys, Variable *ret_variable) {
    const Variable variables[] = {
        {"v1/availability-zone", facts->zone},
        {"v1/cloud-name", "aws"},
        {"v1/instance-id", facts->instance_id},
        {"v1/local-hostname", facts->hostname},
        {"v1/platform", "ec2"},
        {"v1/region", facts->region},
        {METADATA "ami-id", NULL},
        {METADATA "hostname", facts->hostname},
        {METADATA "instance-id", facts->instance_id},
        {METADATA "instance-life-cycle", NULL},
        {METADATA "instance-type", facts->instance_type},
        {METADATA "local-hostname", facts->hostname},
        {METADATA "local-ipv4", facts->ipv4},
        {METADATA "mac", facts->mac},
        {METADATA "placement/availability-zone", facts->zone},
        {METADATA "placement/availability-zone-id", NULL},
        {METADATA "placement/region", facts->region},
        {IDENTITY "accountId", facts->account_id},
        {IDENTITY "availabilityZone", facts->zone},
        {IDENTITY "instanceId", facts->instance_id},
        {IDENTITY "instanceType", facts->instance_type},
        {IDENTITY "region", facts->region},
    };
    return find_among(variables, COUNT_OF(variables), keys, ret_variable);
}

/* Every data source of cloud-init's has these. */
static bool find_off_ec2(const Facts *facts, const Strings *keys, Variable *ret_variable) {
    const char *name = doc_string(doc_get(facts->metadata, "hostname"));
    name = name ? name : facts->hostname;
    const Variable variables[] = {
        {"v1/instance-id", facts->instance_id},
        {"v1/local-hostname", name},
        {METADATA "instance-id", facts->instance_id},
        {METADATA "local-hostname", name},
    };
    return find_among(variables, COUNT_OF(variables), keys, ret_variable);
}

static bool find_variable(const Template *template, const Strings *keys, Variable *ret_variable) {
    const Facts *facts = template->facts;
    if (facts_on_aws(facts))
        return find_on_ec2(facts, keys, ret_variable);
    DOC_EACH (item, facts->metadata) {
        Variable variable = {arena_printf(template->arena, METADATA "%s", item->key)};
        if (find_among(&variable, 1, keys, ret_variable))
            return true;
    }
    return find_off_ec2(facts, keys, ret_variable);
}

/* NULL if it is not known. */
static const char *value_of(const Template *template, Variable variable) {
    bool is_short_name = text_equal(variable.path, "v1/local-hostname");
    const char *item = is_short_name ? "local-hostname" : text_after(variable.path, METADATA);
    const Doc *fetched = item ? doc_get(template->facts->metadata, item) : NULL;
    const char *value = fetched ? doc_string(fetched) : variable.value;
    if (item && !fetched && !value && !strings_contain(&template->needs->metadata, item))
        VECTOR_PUSH(template->arena, &template->needs->metadata, item);
    /* cloud-init makes a list of an item with several lines, and a mapping of one with JSON. */
    if (!value || !text_made_of(value, TEXT_ALNUM ".:_-/"))
        return NULL;
    if (is_short_name)
        text_cut(template->arena, value, '.', &value);
    return value;
}

static void refuse(const Template *template, const char *start, const char *why, const char *help) {
    size_t size = strcspn(start, "}\n");
    size += strspn(start + size, "}");
    size = bytes_utf8_prefix((Bytes){start, size < SHOWN_MAX_BYTES ? size : SHOWN_MAX_BYTES});
    findings_add(template->findings, template->severity, CODE_JINJA_TEMPLATE,
                 source_locate(template->source, start, size), "'%s' %s",
                 arena_copy(template->arena, start, size), why);
    findings_help(template->findings, "%s", help);
}

/* `at` is at "{{", "{%" or "{#". Moves past the construct, or gives NULL after a finding. */
static const char *read_construct(const Template *template, const char **at) {
    const char *start = *at, *value = NULL;
    *at += 2;
    Strings keys = start[1] == '{' ? read_keys(template->arena, at) : (Strings){0};
    Variable variable;
    bool is_known = find_variable(template, &keys, &variable);
    if (start[1] == '#' && start[-1] == '$')
        refuse(template, start, "starts a comment in a jinja template, so the shell never sees it",
               "count in another way, such as with wc");
    else if (is_known && !(value = value_of(template, variable)))
        refuse(template, start, "is a jinja variable whose value is not known here",
               "give it in --facts: as a fact, or else as an item under 'metadata'");
    else if (!is_known && keys.count > 2 && text_equal(keys.items[0], "ds") &&
             TEXT_IN(keys.items[1], "meta_data", "meta-data") && !facts_on_aws(template->facts))
        refuse(template, start,
               "is not in this machine's metadata, so cloud-init puts CI_MISSING_JINJA_VAR there",
               "correct its name; or if the machine has it, give it under 'metadata' in --facts");
    else if (!is_known)
        refuse(template, start, "is jinja that nodeboot does not follow",
               "only a node with cloud-init renders this part; elsewhere, keep to plain variables "
               "that describe the instance, such as {{ v1.region }} and {{ ds.meta_data.local_ipv4 "
               "}}. For a machine off EC2, give its 'cloud' and 'metadata' in --facts");
    return value;
}

const Source *jinja_render(Findings *findings, Severity severity, const Part *part,
                           const Facts *facts, Needs *needs) {
    const Source *source = part->source;
    const Template template = {.findings = findings,
                               .severity = severity,
                               .arena = findings->arena,
                               .source = source,
                               .facts = facts,
                               .needs = needs};
    const char *text = source->text.data, *at = after_header(text);
    if (!at || part->is_indented || skip_space(text + strlen(HEADER)) < at) {
        findings_add(findings, severity, CODE_JINJA_TEMPLATE, (Origin){source, 1},
                     "cloud-init renders a template only if its very first line, with no "
                     "indentation, is: " HEADER);
        return NULL;
    }

    Buffer out = {findings->arena};
    for (const char *brace; (brace = strchr(at, '{'));) {
        cost_steps(2);
        bool is_construct = brace[1] && strchr("{%#", brace[1]);
        buffer_add_bytes(&out, (Bytes){at, (size_t)(brace - at)});
        at = brace + !is_construct;
        const char *value = is_construct ? read_construct(&template, &at) : "{";
        if (!value)
            return NULL;
        buffer_add(&out, value);
    }
    buffer_add(&out, at);

    /* Only newer versions of cloud-init run a boothook that is a template. */
    const char *start = skip_space(buffer_text(&out));
    if (!text_after(start, "#!") && !text_after(start, "#cloud-config")) {
        findings_add(findings, severity, CODE_JINJA_TEMPLATE, (Origin){source, 2},
                     "a jinja template has to go on with #cloud-config or #!, or cloud-init may "
                     "ignore it");
        return NULL;
    }
    Source *rendered = ARENA_NEW(findings->arena, Source);
    *rendered = *source;
    rendered->text = buffer_bytes(&out);
    rendered->lines_before++;
    return rendered;
}
