#define ZLIB_CONST
#include <zlib.h>

#include "nodeboot/base/limits.h"
#include "nodeboot/userdata/userdata.h"

bool userdata_is_gzip(Bytes data) {
    return bytes_start_with(data, "\x1f\x8b");
}

static void end_stream(void *stream) {
    inflateEnd(stream);
}

bool userdata_gunzip(Findings *findings, Origin origin, Bytes packed, size_t *budget_bytes,
                     Bytes *ret_data) {
    /* The budget may stop the work, and then only an arena can release zlib's memory. */
    SCOPED_ARENA Arena *scratch = arena_new();
    z_stream *stream = ARENA_NEW(scratch, z_stream);
    *stream = (z_stream){.next_in = (const Bytef *)packed.data, .avail_in = (uInt)packed.size};
    must_allocate(inflateInit2(stream, MAX_WBITS + 16) == Z_OK ? stream : NULL);
    arena_defer(scratch, end_stream, stream);

    Buffer out = {scratch};
    int result;
    do {
        char chunk[16384];
        stream->next_out = (Bytef *)chunk;
        stream->avail_out = sizeof(chunk);
        result = inflate(stream, Z_NO_FLUSH);
        buffer_add_bytes(&out, (Bytes){chunk, sizeof(chunk) - stream->avail_out});
        if (result == Z_STREAM_END &&
            userdata_is_gzip((Bytes){(const char *)stream->next_in, stream->avail_in}))
            result = inflateReset(stream);
    } while (result == Z_OK && out.size <= *budget_bytes);

    bool fits = out.size <= *budget_bytes;
    if (!fits) {
        findings_error(findings, CODE_TOO_LARGE, origin, "the data unpacks to more than %zu MiB",
                       LIMIT_EXPANDED_BYTES / MIB);
    } else if (result != Z_STREAM_END) {
        findings_error(findings, CODE_BAD_ENCODING, origin, "the gzip data is damaged: %s",
                       stream->msg ? stream->msg : "it ends early");
        findings_help(findings,
                      "pass gzip as base64, such as Terraform's user_data_base64, never as text");
    }
    *budget_bytes -= fits ? out.size : *budget_bytes;
    *ret_data = (Bytes){bytes_text(findings->arena, buffer_bytes(&out)), out.size};
    return fits && result == Z_STREAM_END;
}
