#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bundle_contents.h"
#include "capture.h"
#include "nodeboot/base/clock.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/net/loop.h"
#include "nodeboot/offline/offline.h"

static int remove_entry(const char *path, UNUSED const struct stat *info, UNUSED int kind,
                        UNUSED struct FTW *place) {
    return remove(path);
}

/* The files are put together in memory, since a full disk is a common reason to want a bundle. */
static int pack(Arena *arena, const char *name, const FileSet *files, Bytes *ret_archive,
                Error *error) {
    const char *parent = getenv("TMPDIR");
    char *directory =
        arena_printf(arena, "%s/nodeboot-XXXXXX", parent && *parent ? parent : "/dev/shm");
    if (!mkdtemp(directory))
        return error_set(error, errno, "cannot make %s; set TMPDIR to a writable directory",
                         directory);
    const char *top = arena_printf(arena, "%s/%s", directory, name);
    int result = disk_make_root(top, error);
    if (result >= 0)
        result = disk_write(top, files, error);
    if (result >= 0)
        result = capture_output(arena, STRINGS("tar", "-C", directory, "-czf", "-", name), false,
                                ret_archive, error);
    nftw(directory, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return result > 0 ? error_set(error, EIO, "tar exited with status %d", result) : result;
}

/* It never replaces a file, nor follows a link that someone has left in a shared directory. */
static int save(const char *path, Bytes archive, Error *error) {
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, MODE_SECRET);
    FILE *stream = fd < 0 ? NULL : fdopen(fd, "w");
    if (!stream)
        return error_set(error, errno, "cannot create %s", path);
    bool is_written = fwrite(archive.data, 1, archive.size, stream) == archive.size;
    if (fclose(stream) == 0 && is_written)
        return 0;
    int result = error_set(error, errno, "cannot write %s", path);
    unlink(path);
    return result;
}

static ExitStatus run(const Invocation *invocation) {
    Arena *arena = invocation->arena;
    const char *root = offline_root(arena, invocation->options[OPTION_ROOT]),
               *time = text_replace(arena, timestamp_format(arena, now_realtime_usec()), ":", ""),
               *name = arena_printf(arena, "nodeboot-bundle-%s", time),
               *path = invocation->options[OPTION_OUTPUT];
    bool is_stdout = text_equal(path, "-");
    if (is_stdout && isatty(STDOUT_FILENO))
        return fail_usage(invocation->command,
                          "the archive is not text, so send standard output to a file or a pipe");
    if (!*root && geteuid() != 0)
        return fail_cannot("bundle reads the node's files and logs, so run it as root");
    path = path ? path : arena_printf(arena, "%s.tar.gz", name);

    FileSet files = {0};
    Bytes archive = {0};
    Error error;
    if (bundle_collect(invocation, root, &files, &error) < 0 ||
        pack(arena, name, &files, &archive, &error) < 0 ||
        (!is_stdout && save(path, archive, &error) < 0))
        return fail_cannot(error.message);
    if (is_stdout)
        fwrite(archive.data, 1, archive.size, stdout);
    else
        puts(path);
    return EXIT_GOOD;
}

const Command command_bundle = {
    "bundle",
    "",
    "write one archive for a support ticket, with secrets removed",
    "Writes the status, the output of doctor and explain, the units' logs and the generated files "
    "to\n"
    "nodeboot-bundle-TIME.tar.gz, and prints that name. It works whether or not the daemon runs.\n"
    "README.txt in the archive lists what was left out.",
    TAKES(OPTION_OUTPUT) | TAKES(OPTION_ROOT) | TAKES(OPTION_CONFIG) | TAKES(OPTION_SOCKET),
    .run = run,
};
