/* When kubelet need not wait for cloud-init, judged on an image's files and a copy of sysfs. */

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "nodeboot/disk/disk.h"
#include "nodeboot/host/cloud_init.h"
#include "support.h"

static int remove_entry(const char *path, UNUSED const struct stat *file, UNUSED int kind,
                        UNUSED struct FTW *place) {
    return remove(path);
}

static void remove_root(void *root) {
    nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

/* In memory, where there is no disk to grow. */
static const char *new_root(void) {
    char *root = mkdtemp(arena_strdup(arena, "/dev/shm/nodeboot-test-XXXXXX"));
    assert_non_null(root);
    arena_defer(arena, remove_root, root);
    return root;
}

static void put(const char *root, const char *path, const char *text) {
    Error error;
    assert_int_equal(disk_write_file(root, (File){path, bytes_of(text), MODE_PUBLIC}, &error), 0);
}

TEST(a_file_system_may_grow_into_its_partition_and_that_into_its_disk) {
    static const struct {
        unsigned disk, start, partition, file_system; /* in MiB */
        bool fills;
    } rows[] = {
        {20480, 12, 20467, 20400, true},  {20480, 12, 20467, 19800, true},
        {21504, 12, 20467, 20400, false}, {40960, 12, 40947, 20400, false},
        {20480, 1, 20000, 19900, false},  {0, 0, 20480, 20400, false},
    };
    const char *root = new_root();
    put(root, "/sys/dev/block/other", "");
    assert_int_equal(symlink("../../disk/part", disk_path(arena, root, "/sys/dev/block/259:1")), 0);
    ARRAY_EACH (row, rows) {
        put(root, "/sys/disk/size", arena_printf(arena, "%u\n", row->disk * 2048));
        put(root, "/sys/disk/part/start", arena_printf(arena, "%u\n", row->start * 2048));
        put(root, "/sys/disk/part/size", arena_printf(arena, "%u\n", row->partition * 2048));
        uint64_t size = (uint64_t)row->file_system << 20;
        assert_int_equal(file_system_fills_disk(arena, root, makedev(259, 1), size), row->fills);
        assert_false(file_system_fills_disk(arena, root, makedev(0, 31), size));
    }
}

TEST(the_images_own_config_can_give_it_work) {
    static const struct {
        const char *config;
        bool is_idle;
    } rows[] = {
        {"cloud_init_modules:\n - bootcmd\n - mounts\n# write_files:\n", true},
        {"mounts:\n - [ephemeral0, /media/ephemeral0]\ncloud_dir: /var/lib/cloud/\n", true},
        {"mounts:\n - [/dev/xvdb, /var/lib/kubelet]\n", false},
        {"bootcmd: [a]\n", false},
        {"users: []\r\nwrite_files:\r\n - path: /a\r\n", false},
    };
    const char *root = new_root();
    put(root, "/var/lib/other", "");
    assert_false(cloud_init_is_idle(arena, root));
    put(root, "/etc/cloud/cloud.cfg", "users: []\n");
    put(root, "/etc/cloud/cloud.cfg.d/README", "bootcmd: is not read here\n");
    ARRAY_EACH (row, rows) {
        put(root, "/etc/cloud/cloud.cfg.d/50-own.cfg", row->config);
        assert_int_equal(cloud_init_is_idle(arena, root), row->is_idle);
    }
}

RUN_TESTS(CASE(a_file_system_may_grow_into_its_partition_and_that_into_its_disk),
          CASE(the_images_own_config_can_give_it_work))
