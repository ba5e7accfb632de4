/* The listening socket. On a node, nodeboot.socket makes it, so that clients can connect while the
 * daemon starts again. Anywhere else the daemon makes its own. */

#include "listener.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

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
