/* Bytes as text, and back. */
#pragma once

#include "nodeboot/base/text.h"

/* Standard alphabet. White space is skipped and padding may be missing. The result ends in a NUL.
 */
bool base64_decode(Arena *arena, Bytes text, Bytes *ret_bytes);
const char *base64_encode(Arena *arena, Bytes bytes);
/* URL alphabet, no padding. */
const char *base64url_encode(Arena *arena, Bytes bytes);
const char *hex_encode(Arena *arena, Bytes bytes);
/* `name` is OpenSSL's, such as "sha512". */
const char *digest_hex(Arena *arena, const char *name, Bytes bytes);
/* Every byte but RFC 3986's unreserved ones becomes %XX. */
const char *percent_encode(Arena *arena, const char *text);
/* False if an escape is broken, or a byte is not ASCII. The result ends in a NUL. */
bool percent_decode(Arena *arena, const char *text, Bytes *ret_bytes);
/* Whether `pem` holds at least one X.509 certificate. */
bool pem_has_certificate(Bytes pem);
/* For each certificate, "sha256:" and the hash of its public key, as kubeadm pins a CA. */
Strings pem_pins(Arena *arena, Bytes pem);
/* Takes the millisecond that OpenSSL needs for its first certificate, at a time of our choice. */
void pem_warm_up(void);
