#include "nodeboot/base/encoding.h"

#include <ctype.h>
#include <openssl/decoder.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <stdlib.h>

/* OpenSSL 3 sets up its decoders anew for the key of each certificate. */
enum { CERTIFICATE_STEPS = 50000 };

bool base64_decode(Arena *arena, Bytes text, Bytes *ret_bytes) {
    SCOPED_ARENA Arena *scratch = arena_new();
    char *digits = arena_alloc(scratch, text.size + 4);
    size_t count = 0;
    cost_bytes(4 * text.size);
    for (size_t i = 0; i < text.size; i++) {
        if (!isspace((unsigned char)text.data[i]))
            digits[count++] = text.data[i];
    }
    while (count && digits[count - 1] == '=')
        digits[--count] = '\0';
    if (strspn(digits, TEXT_ALNUM "+/") != count || count % 4 == 1)
        return false;

    size_t size = count * 3 / 4;
    while (count % 4)
        digits[count++] = 'A';
    unsigned char *decoded = arena_alloc(arena, count / 4 * 3 + 1);
    if (EVP_DecodeBlock(decoded, (unsigned char *)digits, (int)count) < 0)
        return false;
    decoded[size] = '\0';
    *ret_bytes = (Bytes){(char *)decoded, size};
    return true;
}

const char *base64_encode(Arena *arena, Bytes bytes) {
    unsigned char *text = arena_alloc(arena, (bytes.size + 2) / 3 * 4 + 1);
    cost_bytes(bytes.size);
    EVP_EncodeBlock(text, (const unsigned char *)bytes.data, (int)bytes.size);
    return (char *)text;
}

const char *base64url_encode(Arena *arena, Bytes bytes) {
    const char *text = text_replace(arena, base64_encode(arena, bytes), "=", "");
    return text_replace(arena, text_replace(arena, text, "+", "-"), "/", "_");
}

const char *hex_encode(Arena *arena, Bytes bytes) {
    Buffer out = {arena};
    for (size_t i = 0; i < bytes.size; i++)
        buffer_printf(&out, "%02x", (unsigned char)bytes.data[i]);
    return buffer_text(&out);
}

bool percent_decode(Arena *arena, const char *text, Bytes *ret_bytes) {
    Buffer out = {arena};
    for (; *text; text++) {
        if ((unsigned char)*text > 0x7F || (*text == '%' && !(isxdigit((unsigned char)text[1]) &&
                                                              isxdigit((unsigned char)text[2]))))
            return false;
        buffer_add_char(
            &out, (char)(*text == '%' ? strtol((char[]){text[1], text[2], 0}, NULL, 16) : *text));
        text += *text == '%' ? 2 : 0;
    }
    *ret_bytes = buffer_bytes(&out);
    return true;
}

const char *percent_encode(Arena *arena, const char *text) {
    Buffer out = {arena};
    for (; *text; text++) {
        if (strchr(TEXT_ALNUM "-_.~", *text))
            buffer_add_char(&out, *text);
        else
            buffer_printf(&out, "%%%02X", (unsigned char)*text);
    }
    return buffer_text(&out);
}

void pem_warm_up(void) {
    EVP_PKEY *key = NULL;
    OSSL_DECODER_CTX_free(OSSL_DECODER_CTX_new_for_pkey(&key, "DER", "SubjectPublicKeyInfo", "RSA",
                                                        EVP_PKEY_PUBLIC_KEY, NULL, NULL));
}

bool pem_has_certificate(Bytes pem) {
    cost_steps(CERTIFICATE_STEPS + pem.size);
    BIO *input = must_allocate(BIO_new_mem_buf(pem.size ? pem.data : "", (int)pem.size));
    /* With no passphrase at all, OpenSSL would ask for one on the terminal. */
    X509 *certificate = PEM_read_bio_X509(input, NULL, NULL, "");
    bool found = certificate;
    X509_free(certificate);
    BIO_free(input);
    ERR_clear_error();
    return found;
}

static void release_bio(void *bio) {
    BIO_free(bio);
}

static void release_buffer(void *buffer) {
    OPENSSL_free(buffer);
}

Strings pem_pins(Arena *arena, Bytes pem) {
    SCOPED_ARENA Arena *scratch = arena_new();
    Strings pins = {0};
    BIO *input = must_allocate(BIO_new_mem_buf(pem.size ? pem.data : "", (int)pem.size));
    arena_defer(scratch, release_bio, input);
    cost_steps(pem.size);
    for (X509 *certificate; (certificate = PEM_read_bio_X509(input, NULL, NULL, ""));) {
        unsigned char *key = NULL;
        int size = i2d_X509_PUBKEY(X509_get_X509_PUBKEY(certificate), &key);
        X509_free(certificate);
        arena_defer(scratch, release_buffer, key);
        cost_steps(CERTIFICATE_STEPS);
        if (size > 0)
            VECTOR_PUSH(
                arena, &pins,
                arena_printf(arena, "sha256:%s",
                             digest_hex(arena, "sha256", (Bytes){(char *)key, (size_t)size})));
    }
    ERR_clear_error();
    return pins;
}

const char *digest_hex(Arena *arena, const char *name, Bytes bytes) {
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    cost_bytes(4 * bytes.size);
    EVP_Digest(bytes.data, bytes.size, digest, &size, EVP_get_digestbyname(name), NULL);
    return hex_encode(arena, (Bytes){(const char *)digest, size});
}
