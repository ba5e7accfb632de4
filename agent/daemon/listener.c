/* The listening sockets. On a node, nodeboot.socket makes the status socket, so that clients can
 * connect while the daemon starts again. Anywhere else the daemon makes its own. */

#include "listener.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "nodeboot/base/address.h"
#include "nodeboot/disk/disk.h"

typedef struct {
    int fd;
    struct sockaddr_un address;
    bool is_bound;
} Listener;

static void release(void *object) {
    const Listener *listener = object;
    close(listener->fd);
    if (listener->is_bound)
        unlink(listener->address.sun_path);
}

/* Only a socket that nobody answers on is a leftover. */
static void remove_if_stale(const struct sockaddr_un *address) {
    struct stat info;
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (probe < 0)
        return;
    if (connect(probe, (const struct sockaddr *)address, sizeof(*address)) < 0 &&
        errno == ECONNREFUSED && lstat(address->sun_path, &info) == 0 && S_ISSOCK(info.st_mode))
        unlink(address->sun_path);
    close(probe);
}

int listener_open(Arena *arena, const char *root, const char *socket_path, Error *error) {
    if (sd_listen_fds(true) > 0) {
        if (sd_is_socket_unix(SD_LISTEN_FDS_START, SOCK_STREAM, true, NULL, 0) <= 0)
            return error_set(error, ENOTSOCK, "systemd did not pass a listening Unix socket");
        fcntl(SD_LISTEN_FDS_START, F_SETFL, O_NONBLOCK);
        return SD_LISTEN_FDS_START;
    }

    const char *path = socket_path ? socket_path : disk_path(arena, root, DEFAULT_SOCKET_PATH);
    Listener *listener = ARENA_NEW(arena, Listener);
    if (strlen(path) >= sizeof(listener->address.sun_path))
        return error_set(error, ENAMETOOLONG, "cannot listen on %s (give a shorter --socket)",
                         path);
    int result = socket_path ? 0 : disk_make_directories(root, "/run/nodeboot", error);
    if (result < 0)
        return result;

    listener->address.sun_family = AF_UNIX;
    memcpy(listener->address.sun_path, path, strlen(path) + 1);
    listener->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener->fd < 0)
        return error_set(error, errno, "cannot create a socket");
    arena_defer(arena, release, listener);
    remove_if_stale(&listener->address);

    listener->is_bound = bind(listener->fd, (const struct sockaddr *)&listener->address,
                              sizeof(listener->address)) == 0;
    if (!listener->is_bound || chmod(path, 0666) < 0 || listen(listener->fd, SOMAXCONN) < 0)
        return error_set(error, errno, "cannot listen on %s", path);
    return listener->fd;
}

static int bind_tcp(int fd, bool is_ipv6, const ListenAddress *wanted) {
    struct sockaddr_in ipv4 = {.sin_family = AF_INET, .sin_port = htons(wanted->port)};
    struct sockaddr_in6 ipv6 = {.sin6_family = AF_INET6, .sin6_port = htons(wanted->port)};
    memcpy(&ipv4.sin_addr, wanted->address.bytes, sizeof(ipv4.sin_addr));
    memcpy(&ipv6.sin6_addr, wanted->address.bytes, sizeof(ipv6.sin6_addr));
    /* The daemon starts before the network, so the address may not be the machine's yet. */
    setsockopt(fd, IPPROTO_IP, IP_FREEBIND, &(int){1}, sizeof(int));
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (!is_ipv6)
        return bind(fd, (const struct sockaddr *)&ipv4, sizeof(ipv4));
    setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    return bind(fd, (const struct sockaddr *)&ipv6, sizeof(ipv6));
}

int listener_open_tcp(Arena *arena, const char *text, Error *error) {
    static const int type = SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK;
    ListenAddress wanted;
    if (!listen_address_parse(text, &wanted))
        return error_set(error, EINVAL, "cannot listen on %s", text);
    bool is_ipv6 = wanted.is_any || wanted.address.is_ipv6;
    int fd = socket(is_ipv6 ? AF_INET6 : AF_INET, type, 0);
    /* The kernel may have been booted without IPv6. */
    if (fd < 0 && wanted.is_any) {
        is_ipv6 = false;
        fd = socket(AF_INET, type, 0);
    }
    if (fd < 0)
        return error_set(error, errno, "cannot listen on %s", text);
    Listener *listener = ARENA_NEW(arena, Listener);
    listener->fd = fd;
    arena_defer(arena, release, listener);
    if (bind_tcp(fd, is_ipv6, &wanted) < 0 || listen(fd, SOMAXCONN) < 0)
        return error_set(error, errno, "cannot listen on %s", text);
    return fd;
}
