/* The ConfigMap cluster-info, which is read before anything about its server is verified. */

#include "nodeboot/base/encoding.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/kube/discovery.h"
#include "support.h"

void fuzz(Arena *arena, Bytes input) {
    const Doc *config_map = json_parse(arena, input);
    ClusterInfo info;
    Bytes pem;
    pem_pins(arena, input);
    if (!cluster_info_read(arena, config_map, &info))
        return;
    require(text_after(info.server, "https://"), "the server is https");
    require(cluster_info_verify(arena, config_map, "abcdef.0123456789abcdef") != SIGNATURE_GOOD,
            "no signature is good without the secret");
    if (base64_decode(arena, bytes_of(info.authority), &pem))
        pem_pins(arena, pem);
}
