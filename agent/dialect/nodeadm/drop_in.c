#include <strings.h>

#include "nodeboot/dialect/node_config.h"

/* nodeadm goes by the extension alone. macOS's metadata and Emacs's locks have that extension too.
 */
bool node_config_is_drop_in(const char *name) {
    const char *extension = strrchr(name, '.');
    if (!extension || text_after(name, "._") || text_after(name, ".#"))
        return false;
    for (const char *const *known = STRINGS(".yaml", ".yml", ".json"); *known; known++) {
        if (strcasecmp(extension, *known) == 0)
            return true;
    }
    return false;
}
