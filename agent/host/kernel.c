#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "nodeboot/disk/disk.h"
#include "nodeboot/host/image.h"
#include "nodeboot/spec/spec.h"

static int ensure(const Sysctl *sysctl, Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    const char *path =
        arena_printf(arena, "/proc/sys/%s", text_replace(arena, sysctl->name, ".", "/"));
    if (text_equal(disk_read_text(arena, "", path), sysctl->value))
        return 0;

    int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    int result = fd < 0 || write(fd, sysctl->value, strlen(sysctl->value)) < 0
                     ? error_set(error, errno, "cannot set %s to %s", sysctl->name, sysctl->value)
                     : 0;
    if (fd >= 0)
        close(fd);
    return result;
}

int kernel_prepare(Error *error) {
    int result = ensure(&(Sysctl){"net.ipv4.ip_forward", "1"}, error);
    ARRAY_EACH (sysctl, kubelet_sysctls)
        result = ensure(sysctl, error) < 0 ? -EPERM : result;
    return result;
}
