#include "nodeboot/host/cloud_init.h"

#include <linux/magic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include "nodeboot/disk/disk.h"

/* A partition table and the alignment leave that much of a disk. */
enum { SECTOR_BYTES = 512, SPARE_BYTES = 16 << 20 };

static uint64_t bytes_in(Arena *arena, const char *directory, const char *name) {
    const char *sectors = disk_read_text(arena, directory, name);
    return sectors ? strtoull(sectors, NULL, 10) * SECTOR_BYTES : 0;
}

bool file_system_fills_disk(Arena *arena, const char *root, dev_t device, uint64_t size_bytes) {
    const char *directory =
        arena_printf(arena, "%s/sys/dev/block/%u:%u", root, major(device), minor(device));
    uint64_t partition_bytes = bytes_in(arena, directory, "/size"),
             disk_bytes = bytes_in(arena, directory, "/../size");
    /* ext4 keeps up to 4% for its own tables. */
    return disk_bytes && size_bytes >= partition_bytes / 100 * 95 &&
           bytes_in(arena, directory, "/start") + partition_bytes + SPARE_BYTES >= disk_bytes;
}

static bool may_grow(Arena *arena, const char *root) {
    const char *path = disk_path(arena, root, "/var/lib");
    struct stat file;
    struct statfs system;
    if (stat(path, &file) < 0 || statfs(path, &system) < 0)
        return true;
    return system.f_type != TMPFS_MAGIC &&
           !file_system_fills_disk(arena, root, file.st_dev,
                                   system.f_blocks * (uint64_t)system.f_bsize);
}

static bool gives_work(Arena *arena, const char *config) {
    static const char *const keys[] = {"bootcmd",  "write_files", "disk_setup", "fs_setup",
                                       "ca_certs", "ca-certs",    "swap"};
    if (!config)
        return true;
    const char *text = arena_printf(arena, "\n%s", config);
    ARRAY_EACH (key, keys) {
        if (strstr(text, arena_printf(arena, "\n%s:", *key)))
            return true;
    }
    /* Amazon Linux has mounts of its own, below /media. */
    return strstr(text, "\nmounts:") &&
           strstr(text_replace(arena, text, "/var/lib/cloud", ""), "/var");
}

bool cloud_init_is_idle(Arena *arena, const char *root) {
    const char *directory = disk_path(arena, root, "/etc/cloud/cloud.cfg.d/");
    Strings names;
    Error error;
    if (gives_work(arena, disk_read_text(arena, root, "/etc/cloud/cloud.cfg")) ||
        may_grow(arena, root) || disk_list(arena, "", directory, &names, &error) < 0)
        return false;
    VECTOR_EACH (name, &names) {
        if (text_ends_with(*name, ".cfg") &&
            gives_work(arena,
                       disk_read_text(arena, "", arena_printf(arena, "%s%s", directory, *name))))
            return false;
    }
    return true;
}
