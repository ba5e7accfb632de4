#include "fields.h"

#include "nodeboot/base/suggest.h"
#include "nodeboot/doc/secrets.h"

typedef struct {
    Layer *layer;
    Arena *arena;
    const FieldTable *table;
} Walk;

/* The current path: as the table spells it, as the user did, and the key that `*` matched. */
typedef struct {
    const char *pattern, *name;
    const DocEntry *wildcard;
} Place;

void field_set(Layer *layer, const Field *field, Doc *value, UNUSED const char *what) {
    bool is_empty =
        (value->kind == DOC_STRING && !*value->text) || (value->kind == DOC_LIST && !value->count);
    if (field->target) {
        Doc *wrapper = doc_new(layer->findings->arena, DOC_MAP, value->origin);
        doc_set_at(wrapper, field->target, value);
        layer_set(layer, field->setting, wrapper);
    } else if (!is_empty) {
        layer_set(layer, field->setting, value);
    }
}

void field_not_applied(Layer *layer, UNUSED const Field *field, Doc *value, const char *what) {
    value->origin.secret |= strstr(what, "cred") != NULL;
    if (value->count || *value->text)
        findings_warn(layer->findings, CODE_NOT_APPLIED, value->origin,
                      "%s is not applied by this version of nodeboot", what);
}

void field_skip(UNUSED Layer *layer, UNUSED const Field *field, UNUSED Doc *value,
                UNUSED const char *what) {
}

bool key_is_known(Findings *findings, const DocEntry *entry, const char *const *names,
                  const char *what) {
    Suggestion suggestion = {entry->key};
    if (text_in(entry->key, names))
        return true;
    for (; *names; names++)
        suggestion_offer(&suggestion, *names);
    findings_warn(findings, CODE_UNKNOWN_SETTING, entry->origin,
                  "unknown setting '%s.%s'; it is ignored", what, entry->key);
    findings_suggest(findings, suggestion.nearest);
    return false;
}

static const char *join(Arena *arena, const char *path, const char *key) {
    return arena_printf(arena, "%s%s%s", path, *path ? "." : "", key);
}

/* The row at `pattern`, or with `below`, any row beneath it. */
static const Field *find(const FieldTable *table, const char *pattern, bool below) {
    for (size_t i = 0; i < table->count; i++) {
        const char *rest = text_after(table->fields[i].path, pattern);
        if (rest && *rest == (below ? '.' : '\0'))
            return &table->fields[i];
    }
    return NULL;
}

static void report_unknown(const Walk *walk, const Place *parent, const DocEntry *entry) {
    Findings *findings = walk->layer->findings;
    findings_warn(findings, CODE_UNKNOWN_SETTING, entry->origin,
                  "unknown setting '%s'; it is ignored",
                  join(walk->arena, parent->name, entry->key));
    if (!findings->last_was_kept)
        return;

    Suggestion sibling = {entry->key}, anywhere = {entry->key};
    const char *prefix = join(walk->arena, parent->pattern, ""), *elsewhere = NULL;

    for (size_t i = 0; i < walk->table->count; i++) {
        const char *path = walk->table->fields[i].path, *rest = text_after(path, prefix), *key;
        if (rest) {
            text_cut(walk->arena, rest, '.', &key);
            suggestion_offer(&sibling, key);
        }
        for (rest = path; rest && !elsewhere;) {
            const char *after = text_cut(walk->arena, rest, '.', &key);
            suggestion_offer(&anywhere, key);
            if (anywhere.nearest == key && !anywhere.distance)
                elsewhere = arena_printf(walk->arena, "%.*s%s", (int)(rest - path), path, key);
            rest = after;
        }
    }

    const char *advice = walk->table->advise ? walk->table->advise(walk->arena, entry->key) : NULL;
    if (sibling.nearest)
        findings_suggest(findings, sibling.nearest);
    else if (advice)
        findings_help(findings, "%s", advice);
    else
        findings_suggest(findings, elsewhere);
}

static Doc *check(Layer *layer, const Field *field, Doc *value, const char *what) {
    if (field->choices && (value->kind != DOC_STRING || *value->text))
        return expect_choice(layer->findings, value, what, field->choices);
    return field->expect ? field->expect(layer->findings, value, what) : value;
}

void field_read(Layer *layer, const Field *field, Doc *value, const char *what) {
    if ((value = check(layer, field, value, what)))
        field->read(layer, field, value, what);
    else if (field->read == field_set && !field->target)
        layer->settings[field->setting] = doc_new(layer->findings->arena, DOC_NULL, layer->origin);
}

static void read_field(const Walk *walk, const Field *field, const Place *place, Doc *value) {
    const char *inner = place->wildcard && field->target ? text_after(field->target, "*.") : NULL;
    if (!inner) {
        field_read(walk->layer, field, value, place->name);
        return;
    }
    if (!(value = check(walk->layer, field, value, place->name)))
        return;
    /* The matched key may hold dots, so it cannot be made part of a path. */
    Doc *item = doc_new(walk->arena, DOC_MAP, value->origin),
        *items = doc_new(walk->arena, DOC_MAP, value->origin);
    doc_set_at(item, inner, value);
    doc_put(items, (Bytes){place->wildcard->key, place->wildcard->key_size},
            place->wildcard->origin, item);
    layer_set(walk->layer, field->setting, items);
}

static void read_map(const Walk *walk, const Place *parent, const Doc *map) {
    DOC_EACH (entry, map) {
        Place place = {join(walk->arena, parent->pattern, entry->key),
                       join(walk->arena, parent->name, doc_key_shown(walk->arena, entry)),
                       parent->wildcard};
        bool is_named = !strpbrk(entry->key, ".*") && (find(walk->table, place.pattern, false) ||
                                                       find(walk->table, place.pattern, true));
        if (!is_named) {
            place.pattern = join(walk->arena, parent->pattern, "*");
            place.wildcard = entry;
        }

        const Field *field = find(walk->table, place.pattern, false);
        if (!field && !find(walk->table, place.pattern, true))
            report_unknown(walk, parent, entry);
        else if (field && doc_is_set(entry->value))
            read_field(walk, field, &place, entry->value);
        else if (doc_is_set(entry->value))
            read_map(walk, &place, expect_map(walk->layer->findings, entry->value, place.name));
    }
}

void fields_read(Layer *layer, const FieldTable *table, const Doc *doc) {
    read_map(&(Walk){layer, layer->findings->arena, table}, &(Place){"", ""}, doc);
}
