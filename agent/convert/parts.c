/* The input's other parts, around the new settings. */

#include "steps.h"

typedef struct {
    const char *media_type, *text;
} Piece;

typedef struct {
    const Job *job;
    VECTOR(Piece) pieces;
    bool has_settings;
} Assembly;

static void add(Assembly *assembly, const Part *part, PartRole role, const char *text) {
    /* The part has been decoded, whatever it came as. */
    bool has_type = part->media_type &&
                    (text_after(part->media_type, "text/") || strstr(part->media_type, "nodeboot"));
    /* cloud-init types a plain part by its first line. */
    const char *by_default = role == ROLE_CLOUD_CONFIG ? "text/cloud-config"
                             : role == ROLE_SCRIPT && text_after(part->source->text.data, "#!")
                                 ? "text/x-shellscript"
                                 : "text/plain";
    if (text)
        VECTOR_PUSH(assembly->job->arena, &assembly->pieces,
                    {has_type ? part->media_type : by_default, text});
}

static void add_foreign_part(Assembly *assembly, const Part *part) {
    const Job *job = assembly->job;
    Origin origin = {.source = part->source, .line = 1, .secret = true};
    if (!target_runs_scripts(job->target)) {
        findings_warn(job->losses, CODE_CONVERSION_LOSS, origin,
                      "this MIME part is left out: %s takes nothing but settings",
                      job->target->name);
        return;
    }
    add(assembly, part, ROLE_OTHER, part->source->text.data);
    /* Any other such part has a warning among the input's. */
    if (part->media_type && strstr(part->media_type, "nodeboot"))
        findings_warn(job->losses, CODE_CONVERSION_LOSS, origin,
                      "nodeboot's own settings are kept, but %s itself does not read them",
                      job->target->name);
}

static void add_part(Assembly *assembly, Migration *migration, const Part *part,
                     const char *settings) {
    PartRole role = dialect_role(part);
    if (part->is_added)
        return;
    if (role == ROLE_OTHER)
        add_foreign_part(assembly, part);
    if (role != ROLE_SCRIPT && role != ROLE_CLOUD_CONFIG)
        return;

    Remainder left = {part->source->text.data};
    if (migration)
        left =
            (role == ROLE_SCRIPT ? migrate_script : migrate_cloud_config)(migration, part->source);
    add(assembly, part, role, left.before);
    if (left.had_call && !assembly->has_settings) {
        VECTOR_PUSH(assembly->job->arena, &assembly->pieces,
                    {assembly->job->target->media_type, settings});
        assembly->has_settings = true;
    }
    add(assembly, part, role, left.after);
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

const char *parts_assemble(const Job *job, Migration *migration, const char *settings) {
    const Target *target = job->target;
    Assembly assembly = {job};
    VECTOR_EACH (part, &job->parts)
        add_part(&assembly, migration, part, settings);
    /* Without a call, every script ran before kubelet. */
    if (!assembly.has_settings)
        VECTOR_PUSH(job->arena, &assembly.pieces, {target->media_type, settings});

    const Piece *last = &assembly.pieces.items[assembly.pieces.count - 1];
    if (migration && last->text != settings && text_equal(last->media_type, "text/x-shellscript") &&
        target->system == SYSTEM_AL2023)
        findings_note(
            job->losses, CODE_CONVERSION_NOTE, (Origin){job->parts.items[0].source},
            "under %s every script runs before kubelet starts, also what came after bootstrap.sh",
            target->name);
    const char *own_settings = labels_write_copies(job);
    if (own_settings)
        VECTOR_PUSH(job->arena, &assembly.pieces, {"application/vnd.nodeboot+yaml", own_settings});
    return assembly.pieces.count == 1 ? settings : write_mime(job->arena, &assembly);
}

const char *parts_copy_scripts(const Job *job) {
    Assembly assembly = {job};
    /* Of a manifest, the launcher's part has some of the user's settings too. */
    VECTOR_EACH (part, &job->parts) {
        if (dialect_role(part) == ROLE_SETTINGS || (part->is_added && !job->input->data.size))
            return NULL;
    }
    VECTOR_EACH (part, &job->parts) {
        if (part->is_added)
            continue;
        if (dialect_role(part) == ROLE_OTHER)
            add_foreign_part(&assembly, part);
        else
            add(&assembly, part, dialect_role(part), part->source->text.data);
    }
    return assembly.pieces.count == 1 && !job->parts.items[0].source->part
               ? assembly.pieces.items[0].text
               : write_mime(job->arena, &assembly);
}
