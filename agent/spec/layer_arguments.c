/* kubelet's extra arguments, from the strings that users write to one flag per item. */

#include "nodeboot/spec/layer.h"

#include "nodeboot/base/redact.h"
#include "nodeboot/base/suggest.h"
#include "nodeboot/spec/kubelet_tables.h"

/* nodeadm and bootstrap.sh both pass the string through systemd twice, and each pass takes a level
 * of backslashes. So `\"` quotes just as `"` does. */
static const char *drop_backslashes(Arena *arena, const char *text) {
    Buffer out = {arena};
    for (; *text; text++) {
        text += *text == '\\' && text[1];
        buffer_add_char(&out, *text);
    }
    return buffer_text(&out);
}

static void split_words(Findings *findings, const Doc *string, Doc *words) {
    Arena *arena = findings->arena;
    const char *at = drop_backslashes(arena, string->text);
    /* One flag with a secret has marked the whole string. mark_secrets finds that flag again. */
    Origin whole = string->origin;
    whole.secret &= !redact_looks_secret(string->text);

    while (*(at += strspn(at, TEXT_SPACE))) {
        const char *start = at;
        Buffer word = {arena};
        char quote = '\0';
        for (; *at && (quote || !strchr(TEXT_SPACE, *at)); at++) {
            if (*at == '\\' && at[1])
                buffer_add_char(&word, *++at);
            else if (*at == quote)
                quote = '\0';
            else if (!quote && (*at == '"' || *at == '\''))
                quote = *at;
            else
                buffer_add_char(&word, *at);
        }
        Origin origin = origin_narrow(whole, arena_copy(arena, start, (size_t)(at - start)));
        if (quote)
            findings_warn(findings, CODE_KUBELET_ARGUMENT, origin,
                          "a quote in kubelet's arguments is not closed; it runs to their end");
        if (text_is_plain(buffer_text(&word)))
            doc_append(words, doc_new_string(arena, buffer_text(&word), origin));
        else
            findings_error(findings, CODE_KUBELET_ARGUMENT, origin,
                           "an argument for kubelet holds a line break or a control character, or "
                           "is not UTF-8");
    }
}

static void add_labels(Layer *layer, const char *text, Origin origin) {
    Arena *arena = layer->findings->arena;
    Strings pairs = text_split(arena, text, ",");
    VECTOR_EACH (pair, &pairs) {
        const char *key, *value = text_cut(arena, *pair, '=', &key);
        Origin at = origin_narrow(origin, *pair);
        doc_set(layer_ensure(layer, SETTING_LABELS, DOC_MAP), text_trim(arena, key),
                doc_new_string(arena, text_trim(arena, value ? value : ""), at));
    }
}

static void add_flag(Layer *layer, const char *name, const char *value, Origin origin) {
    if (text_equal(name, "node-labels")) {
        add_labels(layer, value, origin);
    } else if (text_equal(name, "register-with-taints")) {
        Strings taints = text_split(layer->findings->arena, value, ",");
        VECTOR_EACH (taint, &taints)
            layer_add_taint(layer, *taint, origin_narrow(origin, *taint));
    } else {
        layer_add_flag(layer, name, value, origin);
    }
}

/* Reads the flag at `word`, and returns the last word that belongs to it. */
static const DocEntry *read_flag(Layer *layer, const DocEntry *word) {
    Findings *findings = layer->findings;
    const char *text = word->value->text, *next = word->next ? word->next->value->text : NULL;
    Origin origin = word->value->origin;
    const char *name, *value = text_cut(findings->arena, text + strspn(text, "-"), '=', &name);

    name = text_replace(findings->arena, name, "_", "-");
    if (text_after(text, "-v") && text_made_of(text + 2, TEXT_DIGITS)) {
        name = "v";
        value = text + 2;
    } else if (text[1] != '-' && strlen(name) > 1) {
        findings_warn(findings, CODE_KUBELET_ARGUMENT, origin,
                      "kubelet's flags start with two dashes; reading this as '--%s'", name);
    }
    if (value) {
        add_flag(layer, name, value, origin);
        return word;
    }

    const KubeletEntry *known = kubelet_find_ever(KUBELET_FLAGS, name);
    bool is_switch = known && known->type == KUBELET_BOOL;
    bool takes_next =
        next && !text_after(next, "--") && (!is_switch || TEXT_IN(next, "true", "false"));
    if (takes_next && is_switch)
        findings_warn(findings, CODE_KUBELET_ARGUMENT, origin,
                      "kubelet would refuse a space after --%s; reading this as --%s=%s", name,
                      name, next);

    if (takes_next || is_switch || !known)
        add_flag(layer, name, takes_next ? next : "true", origin);
    else
        findings_error(findings, CODE_KUBELET_ARGUMENT, origin, "kubelet's flag --%s needs a value",
                       name);
    return takes_next ? word->next : word;
}

static bool starts_flag(const char *word) {
    const char *name = text_after(word, "--");
    return name && strchr("= ", name[strspn(name, TEXT_LOWER TEXT_DIGITS "-_")]);
}

/* `text` is a flag and the words after it. */
static bool flag_holds_secret(Arena *arena, const char *text) {
    text += strspn(text, "-");
    const char *name = text_replace(arena, arena_copy(arena, text, strcspn(text, "= ")), "_", "-");
    const KubeletEntry *known = kubelet_find_ever(KUBELET_FLAGS, name);
    if (TEXT_IN(name, "node-labels", "register-with-taints"))
        return strchr(text, '@'); /* The cluster shows these to all, whatever they are called. */
    if (known && known->type == KUBELET_BOOL)
        return redact_looks_secret(text + strlen(name));
    return redact_sounds_secret(bytes_of(name)) || redact_looks_secret(text);
}

/* A space in a secret makes several words of it, so a flag is judged with all that follow it. */
static void mark_secrets(const Doc *words) {
    for (const DocEntry *first = words->first, *end; first; first = end) {
        SCOPED_ARENA Arena *arena = arena_new();
        Buffer text = {arena};
        for (end = first; end && (end == first || !starts_flag(end->value->text)); end = end->next)
            buffer_printf(&text, "%s ", end->value->text);
        bool is_secret = flag_holds_secret(arena, buffer_text(&text));
        for (; first != end; first = first->next) {
            const char *word = first->value->text;
            is_secret |= *word == '-' && flag_holds_secret(arena, word); /* one dash, by mistake */
            first->value->origin.secret |= is_secret;
        }
    }
}

void layer_add_kubelet_words(Layer *layer, const Doc *words) {
    Findings *findings = layer->findings;
    mark_secrets(words);
    for (const DocEntry *word = words->first; word; word = word->next) {
        const char *name, *text = word->value->text;
        if (*text == '-' && text[strspn(text, "-")]) {
            word = read_flag(layer, word);
        } else if (*text) {
            text_cut(findings->arena, text, '=', &name);
            findings_error(findings, CODE_KUBELET_ARGUMENT, word->value->origin,
                           "'%s' among kubelet's arguments is not a flag, and kubelet would exit",
                           text);
            if (kubelet_find_ever(KUBELET_FLAGS, name))
                findings_help(findings, "did you mean '--%s'?", text);
            else
                findings_help(
                    findings,
                    "if it belongs to the flag before it, remove the space or add quotes");
        }
    }
}

void layer_add_kubelet_arguments(Layer *layer, const Doc *strings) {
    Findings *findings = layer->findings;
    Doc *words = doc_new(findings->arena, DOC_LIST, layer->origin);
    DOC_EACH (string, strings)
        split_words(findings, string->value, words);
    layer_add_kubelet_words(layer, words);
}
