#include "nodeboot/host/image.h"

#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "nodeboot/disk/disk.h"

void image_read_machine(Arena *arena, const char *root, Facts *facts) {
    struct statfs bpf;
    if (statfs(disk_path(arena, root, "/sys/fs/bpf"), &bpf) == 0 && bpf.f_type == BPF_FS_MAGIC)
        facts->bpf_mount = "/sys/fs/bpf";
    facts->cpus = sysconf(_SC_NPROCESSORS_ONLN);
    facts->memory_mib = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / (long)MIB;
}

Doc *image_missing_units(Arena *arena) {
    /* Not /run/systemd/system, where our own fallback units go. */
    static const char *const directories[] = {"/etc/systemd/system/",
                                              "/usr/local/lib/systemd/system/",
                                              "/usr/lib/systemd/system/", "/lib/systemd/system/"};
    static const char *const units[] = {"containerd.service", "kubelet.service",
                                        "soci-snapshotter.service"};
    Doc *missing = doc_new(arena, DOC_LIST, (Origin){0});
    ARRAY_EACH (unit, units) {
        bool found = false;
        ARRAY_EACH (directory, directories) {
            /* A mask is empty. The fallback unit has to be there when it is taken away. */
            const char *text = disk_read_text(arena, *directory, *unit);
            found |= text && *text;
        }
        if (!found)
            doc_append(missing, doc_new_string(arena, *unit, missing->origin));
    }
    return missing;
}
