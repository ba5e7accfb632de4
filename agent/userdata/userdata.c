#include "nodeboot/userdata/userdata.h"

#include "mime.h"
#include "nodeboot/base/encoding.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/userdata/template.h"
#include "nodeboot/userdata/tidy.h"

typedef struct {
    Findings *findings;
    Arena *arena;
    Parts parts;
    unsigned part_count;
    size_t budget_bytes;
} Opener;

/* Bytes on their way out of the envelopes. `place` describes them as a source. */
typedef struct {
    Source place;
    const char *media_type;
    unsigned envelopes;
} Content;

static void open_content(Opener *opener, Content content);

static Origin first_line(Opener *opener, const Content *content) {
    Source *source = ARENA_NEW(opener->arena, Source);
    *source = content->place;
    return (Origin){.source = source, .line = 1};
}

static Origin whole(Opener *opener, const Content *content) {
    return (Origin){.source = first_line(opener, content).source};
}

/* Narrows the content to `inner`, which lies within it. */
static void narrow(Content *content, Bytes inner) {
    for (const char *at = content->place.text.data; at < inner.data; at++)
        content->place.lines_before += *at == '\n';
    content->place.text = inner;
}

static bool enter_envelope(Opener *opener, Content *content) {
    if (++content->envelopes <= LIMIT_ENVELOPES)
        return true;
    findings_error(opener->findings, CODE_TOO_LARGE, whole(opener, content),
                   "there are more than %d envelopes (gzip, base64, MIME) inside each other",
                   LIMIT_ENVELOPES);
    return false;
}

/* After decoding, line numbers count in the decoded text and not in the file. */
static void open_decoded(Opener *opener, Content content, Bytes decoded) {
    Source *place = &content.place;
    Origin holder = first_line(opener, &content);
    if (place->lines_before)
        place->name =
            arena_printf(opener->arena, "%s (part %u, decoded)", place->name, place->part);
    *place = (Source){.name = place->name,
                      .part = place->part,
                      .text = decoded,
                      .is_secret = place->is_secret,
                      .holder = holder};
    if (enter_envelope(opener, &content))
        open_content(opener, content);
}

static void open_entity(Opener *opener, Content content);

/* For text that becomes no part. */
static void check_for_template(Opener *opener, Content content) {
    content.place.text = bytes_of(bytes_text(opener->arena, content.place.text));
    template_check(opener->findings, whole(opener, &content).source);
}

static void warn_outside_parts(Opener *opener, Content content, Bytes text) {
    narrow(&content, tidy_skip_blank_lines(text));
    if (!content.place.text.size)
        return;
    findings_warn(opener->findings, CODE_MIME_STRUCTURE, first_line(opener, &content),
                  "this text is outside every MIME part; it is ignored");
    check_for_template(opener, content);
}

/* A wrong boundary makes the next part a piece of this one. */
static void warn_of_swallowed_part(Opener *opener, Content content, const char *boundary) {
    const char *stray = mime_find_stray_delimiter(content.place.text);
    if (!stray)
        return;
    narrow(&content, bytes_from(content.place.text, (size_t)(stray - content.place.text.data)));
    findings_warn(opener->findings, CODE_MIME_STRUCTURE, first_line(opener, &content),
                  "this looks like the start of a MIME part, but is not '--%s', so what follows "
                  "belongs to the part before it",
                  boundary);
}

static void warn_of_junk(Opener *opener, Content content, Bytes delimiter) {
    narrow(&content, delimiter);
    findings_warn(opener->findings, CODE_MIME_STRUCTURE, first_line(opener, &content),
                  "the last MIME boundary ends in a stray '%c'; cloud-init takes the line for the "
                  "last of the part before it, and nodeadm refuses it",
                  delimiter.data[delimiter.size - 1]);
    findings_help(opener->findings, "end the line with its two dashes");
}

static void open_multipart(Opener *opener, Content content, const MimeEntity *entity) {
    Origin header = first_line(opener, &content);
    if (!entity->boundary || !*entity->boundary) {
        findings_error(opener->findings, CODE_MIME_STRUCTURE, header,
                       "the multipart Content-Type names no boundary");
        findings_help(opener->findings, "write: Content-Type: multipart/mixed; boundary=\"//\"");
        return;
    }
    MimeCursor cursor = {entity->body, entity->boundary};
    Bytes preamble = entity->body, text;
    mime_next(&cursor, &preamble);
    if (preamble.size == entity->body.size) {
        findings_error(opener->findings, CODE_MIME_STRUCTURE, header,
                       "no line starts a MIME part with the boundary '--%s'", entity->boundary);
        findings_help(
            opener->findings,
            "each part starts with two dashes, then the boundary that Content-Type names");
        check_for_template(opener, content);
        return;
    }
    warn_outside_parts(opener, content, preamble);

    while (mime_next(&cursor, &text)) {
        if (++opener->part_count > LIMIT_PARTS) {
            if (opener->part_count == LIMIT_PARTS + 1)
                findings_error(opener->findings, CODE_TOO_LARGE, header,
                               "there are more than %d MIME parts", LIMIT_PARTS);
            return;
        }
        narrow(&content, text);
        content.place.part = opener->part_count;
        warn_of_swallowed_part(opener, content, entity->boundary);
        open_entity(opener, content);
    }
    if (cursor.marred_end.size)
        warn_of_junk(opener, content, cursor.marred_end);
    warn_outside_parts(opener, content, cursor.rest);
}

static void open_entity(Opener *opener, Content content) {
    /* A stray blank line before a part's headers would make them its body. */
    Bytes text = tidy_skip_blank_lines(content.place.text);
    if (mime_is_message(opener->arena, text))
        narrow(&content, text);

    MimeEntity entity = mime_read(opener->arena, content.place.text);
    if (entity.media_type && text_after(entity.media_type, "multipart/")) {
        if (enter_envelope(opener, &content))
            open_multipart(opener, content, &entity);
        return;
    }
    narrow(&content, entity.body);
    content.media_type = entity.media_type;

    Bytes decoded;
    if (text_equal(entity.encoding, "quoted-printable")) {
        open_decoded(opener, content, mime_decode_quoted_printable(opener->arena, entity.body));
    } else if (!text_equal(entity.encoding, "base64")) {
        open_content(opener, content);
    } else if (base64_decode(opener->arena, entity.body, &decoded)) {
        open_decoded(opener, content, decoded);
    } else {
        findings_error(opener->findings, CODE_BAD_ENCODING, first_line(opener, &content),
                       "the part is declared as base64, but is not");
        check_for_template(opener, content);
    }
}

/* A single word is valid base64 too, so the result has to look like something. */
static bool decode_base64(Arena *arena, Bytes text, Bytes *ret_decoded) {
    return base64_decode(arena, text, ret_decoded) && ret_decoded->size &&
           (userdata_is_gzip(*ret_decoded) || bytes_utf8_prefix(*ret_decoded) == ret_decoded->size);
}

/* Terraform's <<EOT keeps the indentation of a here-document, but not of the values put into it,
 * so the first header decides how much comes off. */
static bool open_if_mime(Opener *opener, Content content) {
    narrow(&content, tidy_skip_blank_lines(content.place.text));
    Bytes indent = tidy_first_indent(content.place.text);
    if (indent.size) {
        content.place.text = tidy_lines(opener->arena, content.place.text, indent);
        content.place.indent += (unsigned)indent.size;
    }
    if (!mime_is_message(opener->arena, content.place.text))
        return false;
    /* The multipart that holds them counts as a part too. */
    const char *type = mime_read(opener->arena, content.place.text).media_type;
    if (text_after(type, "multipart/") || enter_envelope(opener, &content))
        open_entity(opener, content);
    return true;
}

static void add_part(Opener *opener, Content content) {
    Bytes text = content.place.text;
    if (memchr(text.data, '\0', text.size)) {
        findings_error(opener->findings, CODE_BAD_ENCODING, whole(opener, &content),
                       "the data is not text: it holds NUL bytes");
        findings_help(opener->findings, "save it as UTF-8, not as UTF-16");
        return;
    }
    Bytes indent = tidy_common_indent(text);
    content.place.text = tidy_lines(opener->arena, text, indent);
    content.place.indent += (unsigned)indent.size;
    VECTOR_PUSH(opener->arena, &opener->parts,
                {whole(opener, &content).source, content.media_type, content.place.indent > 0});
}

static void open_content(Opener *opener, Content content) {
    Bytes text = tidy_skip_bom(content.place.text), decoded;
    content.place.text = text;

    if (!bytes_trim(text).size)
        return;
    if (userdata_is_gzip(text)) {
        if (userdata_gunzip(opener->findings, whole(opener, &content), text, &opener->budget_bytes,
                            &decoded))
            open_decoded(opener, content, decoded);
    } else if (decode_base64(opener->arena, text, &decoded)) {
        open_decoded(opener, content, decoded);
    } else {
        content.place.text = tidy_lone_returns(opener->arena, text);
        if (!open_if_mime(opener, content))
            add_part(opener, content);
    }
}

Parts userdata_open_source(Findings *findings, const Source *source) {
    Opener opener = {findings, findings->arena, .budget_bytes = LIMIT_EXPANDED_BYTES};
    Content content = {*source};

    if (source->text.size > LIMIT_INPUT_BYTES)
        findings_error(findings, CODE_TOO_LARGE, whole(&opener, &content),
                       "the data is larger than %zu MiB", LIMIT_INPUT_BYTES / MIB);
    else
        open_content(&opener, content);
    return opener.parts;
}

Parts userdata_open(Findings *findings, const char *name, Bytes data) {
    return userdata_open_source(findings, &(Source){.name = name, .text = data});
}
