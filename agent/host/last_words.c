/* The one line of a program's output that best explains why it has exited. */

#include "nodeboot/host/health.h"

#define PATH_CLOUD_INIT_OUTPUT "/var/log/cloud-init-output.log"

/* An error that is further from the end is one that the program has got over. */
enum { NEAR_THE_END = 8 };

typedef struct {
    Arena *arena;
    unsigned count;
    const char *last, *error;
    bool is_after_failure, has_failure;
} Search;

/* What follows the header of klog, "E0102 15:04:05.000000 1 file.go:2] ", or logrus's time. The
 * same failure then gives the same evidence each time. */
static const char *without_header(const char *line) {
    bool is_klog = *line && strchr("IWEF", *line) && strspn(line + 1, TEXT_DIGITS) == 4;
    const char *end = is_klog                       ? strstr(line, "] ")
                      : text_after(line, "time=\"") ? strstr(line, "\" ")
                                                    : NULL;
    return end ? end + 2 : line;
}

static bool is_error(const char *line) {
    return (without_header(line) != line && strchr("EF", *line)) || strstr(line, "level=fatal") ||
           text_after(line, "Error: ") || text_after(line, "containerd: ");
}

static bool on_program_line(void *object, const char *line) {
    Search *search = object;
    /* Go prints every thread's stack after these. */
    bool is_panic = text_after(line, "panic: ") || text_after(line, "fatal error: ");
    if (!bytes_trim(bytes_of(line)).size)
        return false;
    if (!search->count++)
        search->last = arena_strdup(search->arena, without_header(line));
    if (!is_panic && (search->count > NEAR_THE_END || !is_error(line)))
        return false;
    search->error = arena_strdup(search->arena, without_header(line));
    return true;
}

const char *program_last_words(Arena *arena, Unit unit, const UnitState *run) {
    Search search = {arena};
    journal_read_back(unit, run, on_program_line, &search);
    return search.error ? search.error : search.last;
}

/* The lines of `set -x` say what was run and not what went wrong, and they hold variables' values.
 */
static bool take_script_line(Search *search, const char *line) {
    if (!search->is_after_failure || !bytes_trim(bytes_of(line)).size || *line == '+')
        return false;
    search->last = arena_strdup(search->arena, line);
    search->is_after_failure = false;
    return true;
}

/* packaging/libexec/run-scripts goes on after a failure, and it is the first that counts. */
static bool on_own_line(void *object, const char *line) {
    Search *search = object;
    if (text_after(line, "/") && strstr(line, "/part-") && strstr(line, " exited with status "))
        *search = (Search){search->arena, .is_after_failure = true, .has_failure = true};
    else
        take_script_line(search, line);
    return false;
}

static bool on_cloud_init_line(void *object, const char *line) {
    Search *search = object;
    bool is_warning = strstr(line, "[WARNING]: ");
    search->is_after_failure |= is_warning && strstr(line, "scripts");
    return strstr(line, " running 'modules:final' ") ||
           (!is_warning && take_script_line(search, line));
}

static Search search_own_scripts(Arena *arena) {
    Search search = {arena};
    journal_read_back(UNIT_SCRIPTS, NULL, on_own_line, &search);
    return search;
}

const char *own_scripts_last_words(Arena *arena) {
    return search_own_scripts(arena).last;
}

bool own_scripts_failure_is_logged(void) {
    SCOPED_ARENA Arena *arena = arena_new();
    return search_own_scripts(arena).has_failure;
}

const char *cloud_init_last_words(Arena *arena) {
    Search search = {arena};
    log_file_read_back(PATH_CLOUD_INIT_OUTPUT, on_cloud_init_line, &search);
    return search.last;
}
