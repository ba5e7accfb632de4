/* The input's other parts, around the new settings. */

#include "steps.h"

typedef struct {
    const char *media_type, *text;
} Piece;

typedef struct {
    Findings *losses;
    const Target *target;
    VECTOR(Piece) pieces;
    bool has_settings;
} Assembly;

static void add(Assembly *assembly, const Part *part, const char *by_default, const char *text) {
    if (!text)
        return;
    /* The part has been decoded, whatever it came as. */
    bool has_type = part->media_type &&
                    (text_after(part->media_type, "text/") || strstr(part->media_type, "nodeboot"));
    if (assembly->target->media_type)
        VECTOR_PUSH(assembly->losses->arena, &assembly->pieces,
                    {has_type ? part->media_type : by_default, text});
    else
        findings_warn(assembly->losses, (Origin){part->source, 1},
                      "the %s is not carried over: %s takes nothing but settings",
                      part->source->part ? "rest of this MIME part" : "rest of this script",
                      assembly->target->name);
}

static void add_part(Assembly *assembly, const Part *part, const char *settings) {
    PartRole role = dialect_role(part);
    if (role == ROLE_OTHER)
        add(assembly, part, "text/plain", part->source->text.data);
    if (role != ROLE_SCRIPT && role != ROLE_CLOUD_CONFIG)
        return;

    Remainder rest = (role == ROLE_SCRIPT ? script_without_call : cloud_config_without_call)(
        assembly->losses, part->source);
    const char *type = role == ROLE_SCRIPT ? "text/x-shellscript" : "text/cloud-config";
    add(assembly, part, type, rest.before);
    if (rest.had_call && !assembly->has_settings) {
        VECTOR_PUSH(assembly->losses->arena, &assembly->pieces,
                    {assembly->target->media_type, settings});
        assembly->has_settings = true;
    }
    if (assembly->target->media_type || !rest.before)
        add(assembly, part, type, rest.after);
}

static const char *write_mime(Arena *arena, const Assembly *assembly) {
    const char *boundary = "BOUNDARY";
    VECTOR_EACH (piece, &assembly->pieces) {
        for (const char *at = piece->text; (at = strstr(at, boundary)); at++)
            boundary =
                arena_printf(arena, "%s%c", boundary, at[strlen(boundary)] == '1' ? '2' : '1');
    }
    Buffer out = {arena};
    buffer_printf(&out, "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"%s\"\n\n",
                  boundary);
    VECTOR_EACH (piece, &assembly->pieces) {
        size_t size = strlen(piece->text);
        while (size && piece->text[size - 1] == '\n')
            size--;
        buffer_printf(&out, "--%s\nContent-Type: %s\n\n%.*s\n\n", boundary, piece->media_type,
                      (int)size, piece->text);
    }
    buffer_printf(&out, "--%s--\n", boundary);
    return buffer_text(&out);
}

const char *parts_assemble(const Input *input, const Target *target, const char *settings,
                           Findings *losses) {
    Arena *arena = losses->arena;
    Assembly assembly = {losses, target};
    Parts parts = userdata_open(&(Findings){arena}, input->name, input->data);
    VECTOR_EACH (part, &parts)
        add_part(&assembly, part, settings);
    /* Without a call, every script ran before kubelet. */
    if (!assembly.has_settings)
        VECTOR_PUSH(arena, &assembly.pieces, {target->media_type, settings});

    const Piece *last = &assembly.pieces.items[assembly.pieces.count - 1];
    if (last->text != settings && text_equal(last->media_type, "text/x-shellscript") &&
        !text_equal(target->media_type, last->media_type))
        findings_note(
            losses, (Origin){parts.items[0].source},
            "under %s every script runs before kubelet starts, also what came after bootstrap.sh",
            target->name);
    return assembly.pieces.count == 1 ? settings : write_mime(arena, &assembly);
}
