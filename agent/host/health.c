#include "nodeboot/host/health.h"

#include <linux/magic.h>
#include <stdlib.h>
#include <sys/vfs.h>

#include "nodeboot/disk/disk.h"
#include "nodeboot/spec/spec.h"

#define LEAST_FREE_BYTES (4 * MIB)
enum { STALLED_PERCENT = 10 };

const char *host_find_full_disk(void) {
    for (const char *const *directory = STRINGS("/var/lib/kubelet", "/var/lib/containerd");
         *directory; directory++) {
        struct statfs disk;
        if (statfs(*directory, &disk) == 0 && disk.f_blocks &&
            (disk.f_bavail * (uint64_t)disk.f_bsize < LEAST_FREE_BYTES ||
             (disk.f_files && !disk.f_ffree)))
            return *directory;
    }
    return NULL;
}

static const char *find_swap(Arena *arena) {
    const char *table = disk_read_text(arena, "", "/proc/swaps"),
               *row = table ? strchr(table, '\n') : NULL;
    return row ? arena_copy(arena, row + 1, strcspn(row + 1, TEXT_SPACE)) : NULL;
}

static const char *find_wrong_sysctl(Arena *arena) {
    ARRAY_EACH (sysctl, kubelet_sysctls) {
        const char *value =
            disk_read_text(arena, "/proc/sys/", text_replace(arena, sysctl->name, ".", "/"));
        if (value && !text_equal(value, sysctl->value))
            return arena_printf(arena, "%s is %s, and kubelet demands %s", sysctl->name, value,
                                sysctl->value);
    }
    return NULL;
}

static const char *find_missing_controller(Arena *arena) {
    const char *text = disk_read_text(arena, "", "/sys/fs/cgroup/cgroup.controllers");
    Strings present = text_split(arena, text ? text : "", " ");
    for (const char *const *name = STRINGS("cpu", "cpuset", "memory", "pids"); text && *name;
         name++) {
        if (!strings_contain(&present, *name))
            return *name;
    }
    return NULL;
}

static double number_after(const char *text, const char *label) {
    const char *found = text ? strstr(text, label) : NULL;
    return found ? strtod(found + strlen(label), NULL) : -1;
}

static const char *find_memory_pressure(Arena *arena) {
    double stalled =
        number_after(disk_read_text(arena, "", "/proc/pressure/memory"), "full avg10=");
    if (stalled >= STALLED_PERCENT)
        return arena_printf(arena, "all tasks wait for memory %.0f%% of the time", stalled);

    /* Amazon's kernels keep no record of pressure unless they are told to. */
    const char *memory = disk_read_text(arena, "", "/proc/meminfo");
    double available_kib = number_after(memory, "MemAvailable:");
    if (available_kib >= 0 && available_kib * 50 < number_after(memory, "MemTotal:"))
        return arena_printf(arena, "only %.0f MiB of memory are available", available_kib / 1024);
    return NULL;
}

HostHealth host_read_health(Arena *arena) {
    struct statfs cgroups;
    return (HostHealth){host_find_full_disk(),
                        find_swap(arena),
                        find_wrong_sysctl(arena),
                        find_missing_controller(arena),
                        find_memory_pressure(arena),
                        statfs("/sys/fs/cgroup", &cgroups) == 0 &&
                            cgroups.f_type != CGROUP2_SUPER_MAGIC};
}
