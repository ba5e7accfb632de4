/* Preloaded into the daemon. When kubelet's config is about to be renamed into place, some files of
 * the set are in place and others are not. This puts that state on the disk, tells the console, and
 * waits for the test to cut the power. */

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int rename(const char *from, const char *to) {
    if (strcmp(to, "/etc/kubernetes/kubelet/config.json") == 0) {
        sync();
        dprintf(open("/dev/console", O_WRONLY | O_NOCTTY), "harness: cut the power\n");
        for (;;)
            pause();
    }
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
