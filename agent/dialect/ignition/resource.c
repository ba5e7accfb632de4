/* The content that an Ignition config gives as a URL. */

#include "ignition.h"
#include "nodeboot/base/encoding.h"

static bool decode_url(Arena *arena, const char *url, Bytes *ret_bytes) {
    const char *header, *payload = text_cut(arena, url, ',', &header);
    return payload && percent_decode(arena, payload, ret_bytes) &&
           (!text_ends_with(header, ";base64") || base64_decode(arena, *ret_bytes, ret_bytes));
}

static bool hash_matches(Arena *arena, const char *hash, Bytes content) {
    const char *name, *digest = text_cut(arena, hash, '-', &name);
    return digest && TEXT_IN(name, "sha256", "sha512") &&
           text_equal(text_lower(arena, digest), digest_hex(arena, name, content));
}

/* No finding quotes the URL, since that is the content. */
bool resource_read(Ignition *ignition, const Doc *resource, const char *what, Bytes *ret_content) {
    Findings *findings = ignition->reading->findings;
    Arena *arena = ignition->arena;
    const char *url = doc_text_at(resource, "source"),
               *compression = doc_text_at(resource, "compression"),
               *hash = doc_text_at(resource, "verification.hash");
    const char *flaw = NULL;
    if (!text_after(url, "data:")) {
        findings_error(findings, CODE_IGNITION_CONFIG, ignition->origin,
                       "%s has a source of the kind '%.*s:', which nodeboot does not fetch", what,
                       (int)strspn(url, TEXT_ALNUM), url);
        findings_help(findings,
                      "put the content in the config itself, as Butane's 'inline' and 'local' do");
        return false;
    }
    if (!decode_url(arena, url, ret_content))
        flaw = "is not a valid data URL";
    else if (!TEXT_IN(compression, "", "gzip"))
        flaw = "has a compression other than gzip";
    else if (*compression && !userdata_gunzip(findings, ignition->origin, *ret_content,
                                              &ignition->budget_bytes, ret_content))
        return false;
    else if (*hash && !hash_matches(arena, hash, *ret_content))
        flaw = "does not have the hash that is given for it";
    if (flaw)
        findings_error(findings, CODE_IGNITION_CONFIG, ignition->origin, "%s %s", what, flaw);
    return !flaw;
}
