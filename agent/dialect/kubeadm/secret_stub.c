/* The stub of Cluster API's provider for AWS. Its boothook fetches the real user data from Secrets
 * Manager or Parameter Store into a file, deletes the secrets, and has cloud-init include that
 * file. A second reader would race it, so nodeboot waits for the file. */

#include "kubeadm.h"
#include "nodeboot/base/limits.h"

/* The value of a line NAME="VALUE", or "". */
static const char *assigned(Arena *arena, const Source *script, const char *name) {
    const char *start = arena_printf(arena, "\n%s=\"", name),
               *at = strstr(script->text.data, start);
    at = at ? at + strlen(start) : "";
    return arena_copy(arena, at, strspn(at, TEXT_ALNUM "/._-+=@"));
}

static bool read_script(Reading *reading, const Source *script) {
    Arena *arena = reading->arena;
    const char *prefix = assigned(arena, script, "SECRET_PREFIX");
    SecretStub stub = {assigned(arena, script, "REGION")};
    int64_t count;
    if (!*prefix || !text_made_of(stub.region, TEXT_LOWER TEXT_DIGITS "-") ||
        !text_to_int(assigned(arena, script, "CHUNKS"), &count) || count < 1 || count > LIMIT_PARTS)
        return false;
    for (int i = 0; i < count; i++)
        VECTOR_PUSH(arena, &stub.names,
                    arena_printf(arena, "%s%c%d", prefix, *prefix == '/' ? '/' : '-', i));
    reading->stub = stub;
    return true;
}

bool secret_stub_read(Reading *reading, const Parts *parts) {
    const Source *script = parts->count == 2 ? parts->items[0].source : NULL;
    /* What the file holds is never taken for a stub again. */
    if (!script || text_equal(script->name, PATH_SECRET_USER_DATA) ||
        !text_ends_with(bytes_text(reading->arena, bytes_trim(parts->items[1].source->text)),
                        "file://" PATH_SECRET_USER_DATA) ||
        !read_script(reading, script))
        return false;

    Origin origin = {parts->items[1].source, 1};
    const Source *file =
        reading_delivered(reading, doc_new_string(reading->arena, PATH_SECRET_USER_DATA, origin));
    if (file) {
        Parts real = userdata_open(reading->findings, PATH_SECRET_USER_DATA, file->text);
        reading->stub = (SecretStub){0};
        dialect_read(reading, &real);
        return true;
    }
    reading->partial = reading->has_scripts = reading->names_kubeadm = true;
    if (!reading->is_for_boot) {
        findings_error(
            reading->findings, CODE_AWAITED_FILE, origin,
            "this is a stub of Cluster API's: the real user data is in AWS's secret store");
        findings_help(reading->findings,
                      "check the value of the Machine's bootstrap Secret instead");
    }
    return true;
}
