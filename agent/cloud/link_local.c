/* Where OpenStack and Hetzner serve a machine that has IPv6 alone: fe80::a9fe:a9fe, as cloud-init's
 * DataSourceOpenStack.py and DataSourceHetzner.py have it.
 *
 * Every link has that address, and whoever answers gives the user data, and so becomes root. A pod
 * could answer on its own link. So only network cards are asked, and no virtual interface. */

#include <fnmatch.h>
#include <ifaddrs.h>
#include <net/if.h>

#include "nodeboot/cloud/metadata.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/net/route.h"

#define ADDRESS "fe80::a9fe:a9fe"

/* A container has no card. Its own interfaces come first, or have a card's name. */
static bool stands_for_card(const struct ifaddrs *link, bool is_first) {
    return (link->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP &&
           (is_first || fnmatch("eth[0-9]*", link->ifa_name, 0) == 0 ||
            fnmatch("en[ops][0-9]*", link->ifa_name, 0) == 0);
}

Strings metadata_link_local_urls(Arena *arena, const char *root) {
    Strings cards = {0}, others = {0}, urls = {0};
    struct ifaddrs *links;
    if (getifaddrs(&links) < 0)
        return urls;
    for (const struct ifaddrs *link = links; link; link = link->ifa_next) {
        if (!link->ifa_addr || link->ifa_addr->sa_family != AF_PACKET)
            continue;
        const char *name = arena_strdup(arena, link->ifa_name);
        if (disk_exists(root, arena_printf(arena, "/sys/class/net/%s/device", name)))
            VECTOR_PUSH(arena, &cards, name);
        else if (stands_for_card(link, !others.count))
            VECTOR_PUSH(arena, &others, name);
    }
    freeifaddrs(links);

    const Strings *names = cards.count ? &cards : &others;
    VECTOR_EACH (name, names) {
        if (!route_is_missing(arena_printf(arena, ADDRESS "%%%s", *name)))
            VECTOR_PUSH(arena, &urls, arena_printf(arena, "http://[" ADDRESS "%%25%s]", *name));
    }
    return urls;
}
