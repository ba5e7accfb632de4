#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "nodeboot/host/disk.h"
#include "nodeboot/host/image.h"

/* With protectKernelDefaults, kubelet exits unless it finds the first six. Without it, kubelet
 * sets them itself. Pods need the last. */
static const struct {
    const char *path, *value;
} settings[] = {
    {"/proc/sys/vm/overcommit_memory", "1"},
    {"/proc/sys/vm/panic_on_oom", "0"},
    {"/proc/sys/kernel/panic", "10"},
    {"/proc/sys/kernel/panic_on_oops", "1"},
    {"/proc/sys/kernel/keys/root_maxkeys", "1000000"},
    {"/proc/sys/kernel/keys/root_maxbytes", "25000000"},
    {"/proc/sys/net/ipv4/ip_forward", "1"},
};

int kernel_prepare(Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    int result = 0;
    ARRAY_EACH (setting, settings) {
        if (text_equal(disk_read_text(arena, "", setting->path), setting->value))
            continue;
        int fd = open(setting->path, O_WRONLY | O_TRUNC | O_CLOEXEC);
        if (fd < 0 || write(fd, setting->value, strlen(setting->value)) < 0)
            result = error_set(error, errno, "cannot set %s to %s", setting->path, setting->value);
        if (fd >= 0)
            close(fd);
    }
    return result;
}
