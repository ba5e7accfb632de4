#include "nodeboot/kube/cri.h"

#include "nodeboot/base/encoding.h"
#include "nodeboot/doc/json.h"

enum { FRAME_BYTES = 5, WIRE_VARINT = 0, WIRE_BYTES = 2 };
/* Numbers of fields, from the CRI's api.proto. */
enum { STATUS_VERBOSE = 1, STATUS_INFO = 2, IMAGE = 1, MAP_KEY = 1, MAP_VALUE = 2 };
enum { PULL_AUTH = 2, AUTH_USER = 1, AUTH_PASSWORD = 2 };
enum { STATUS_RUNTIME = 1, CONDITIONS = 1, CONDITION_TYPE = 1, CONDITION_REASON = 3 };

#define QUESTION_TIMEOUT_USEC (4 * USEC_PER_SEC)
/* containerd ends a pull that makes no progress, from 1.7 on, and resumes one that was cut off. */
#define PULL_TIMEOUT_USEC (3600 * USEC_PER_SEC)

static void add_varint(Buffer *out, size_t number) {
    for (; number >= 0x80; number >>= 7)
        buffer_add_char(out, (char)(number | 0x80));
    buffer_add_char(out, (char)number);
}

static Bytes as_field(Arena *arena, size_t number, Bytes content) {
    Buffer out = {arena};
    add_varint(&out, number << 3 | WIRE_BYTES);
    add_varint(&out, content.size);
    buffer_add_bytes(&out, content);
    return buffer_bytes(&out);
}

static void call(Loop *loop, Arena *arena, const char *socket, const char *method, Bytes message,
                 uint64_t timeout_usec, HttpDone *done, void *owner) {
    Buffer frame = {arena};
    buffer_add_char(&frame, 0); /* not compressed */
    for (int shift = 24; shift >= 0; shift -= 8)
        buffer_add_char(&frame, (char)(message.size >> shift));
    buffer_add_bytes(&frame, message);
    HttpRequest request = {
        "POST",
        .url = arena_printf(arena, "http://localhost/runtime.v1.%s", method),
        .headers = strings_of(arena, STRINGS("Content-Type: application/grpc", "TE: trailers")),
        .body = message.size ? frame.data : NULL,
        .body_size = message.size ? frame.size : 0,
        .is_http2 = true,
        .timeout_usec = timeout_usec,
        .unix_socket = socket};
    http_start(loop, arena, &request, done, owner);
}

void cri_ask_status(Loop *loop, Arena *arena, const char *socket, bool wants_config, HttpDone *done,
                    void *owner) {
    const char verbose[] = {STATUS_VERBOSE << 3 | WIRE_VARINT, (char)wants_config};
    call(loop, arena, socket, "RuntimeService/Status", (Bytes){verbose, sizeof(verbose)},
         QUESTION_TIMEOUT_USEC, done, owner);
}

void cri_knock(Loop *loop, Arena *arena, const char *socket, HttpDone *done, void *owner) {
    call(loop, arena, socket, "RuntimeService/Status", bytes_of(""), QUESTION_TIMEOUT_USEC, done,
         owner);
}

void cri_ask_image(Loop *loop, Arena *arena, const char *socket, const char *image, HttpDone *done,
                   void *owner) {
    call(loop, arena, socket, "ImageService/ImageStatus",
         as_field(arena, IMAGE, as_field(arena, IMAGE, bytes_of(image))), QUESTION_TIMEOUT_USEC,
         done, owner);
}

void cri_pull_image(Loop *loop, Arena *arena, const char *socket, const char *image,
                    const RegistryLogin *login, HttpDone *done, void *owner) {
    Buffer message = {arena}, auth = {arena};
    buffer_add_bytes(&message, as_field(arena, IMAGE, as_field(arena, IMAGE, bytes_of(image))));
    if (login->password) {
        buffer_add_bytes(&auth, as_field(arena, AUTH_USER, bytes_of(login->user)));
        buffer_add_bytes(&auth, as_field(arena, AUTH_PASSWORD, bytes_of(login->password)));
        buffer_add_bytes(&message, as_field(arena, PULL_AUTH, buffer_bytes(&auth)));
    }
    call(loop, arena, socket, "ImageService/PullImage", buffer_bytes(&message), PULL_TIMEOUT_USEC,
         done, owner);
}

bool cri_says_not_found(Arena *arena, const HttpReply *reply) {
    return text_equal(http_header(arena, reply, "grpc-status"), "5");
}

const char *cri_describe(Arena *arena, const HttpReply *reply) {
    const char *message = http_header(arena, reply, "grpc-message");
    Bytes decoded;
    if (!message)
        return http_describe(arena, reply);
    return percent_decode(arena, message, &decoded) ? decoded.data : message;
}

CriOutcome cri_outcome(Arena *arena, const HttpReply *reply) {
    const char *status = http_header(arena, reply, "grpc-status");
    if (status)
        return text_equal(status, "0")    ? CRI_ANSWERED
               : text_equal(status, "12") ? CRI_NOT_SERVED
                                          : CRI_FAILED;
    return reply->fault == FAULT_SILENT ? CRI_SILENT : CRI_FAILED;
}

static bool take_varint(Bytes *rest, uint64_t *ret_number) {
    uint64_t number = 0;
    for (size_t i = 0; i < rest->size && i < 10; i++) {
        number |= (uint64_t)(rest->data[i] & 0x7F) << (7 * i);
        if (!(rest->data[i] & 0x80)) {
            *rest = bytes_from(*rest, i + 1);
            *ret_number = number;
            return true;
        }
    }
    return false;
}

/* Moves past the next field of this number. These messages have no field of a fixed width. */
static bool take_field(Bytes *rest, uint64_t number, Bytes *ret_content) {
    for (uint64_t tag, size; take_varint(rest, &tag) && take_varint(rest, &size);) {
        if ((tag & 7) == WIRE_VARINT)
            continue;
        if ((tag & 7) != WIRE_BYTES || size > rest->size)
            return false;
        *ret_content = (Bytes){rest->data, size};
        *rest = bytes_from(*rest, size);
        if (tag >> 3 == number)
            return true;
    }
    return false;
}

static Bytes message_of(Bytes body) {
    return body.size < FRAME_BYTES ? bytes_of("") : bytes_from(body, FRAME_BYTES);
}

Doc *cri_read_config(Arena *arena, Bytes body) {
    for (Bytes rest = message_of(body), entry, key, value;
         take_field(&rest, STATUS_INFO, &entry);) {
        if (take_field(&entry, MAP_KEY, &key) && bytes_equal(key, bytes_of("config")) &&
            take_field(&entry, MAP_VALUE, &value))
            return json_parse(arena, (Bytes){bytes_text(arena, value), value.size});
    }
    return NULL;
}

/* Only a condition that is false has a reason. */
bool cri_lacks_network(Bytes body) {
    Bytes message = message_of(body), status = bytes_of(""), condition, text;
    take_field(&message, STATUS_RUNTIME, &status);
    while (take_field(&status, CONDITIONS, &condition)) {
        if (take_field(&condition, CONDITION_TYPE, &text) &&
            bytes_equal(text, bytes_of("NetworkReady")))
            return take_field(&condition, CONDITION_REASON, &text);
    }
    return false;
}

bool cri_has_image(Bytes body) {
    Bytes message = message_of(body), image;
    return take_field(&message, IMAGE, &image);
}
