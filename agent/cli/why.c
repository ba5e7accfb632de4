#include <errno.h>
#include <unistd.h>

#include "client.h"
#include "console_log.h"
#include "nodeboot/base/log.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/offline/offline.h"
#include "nodeboot/offline/terminal.h"
#include "nodeboot/report/problem.h"

/* 4,000 logs of EC2's size, in one pipe. */
#define FILE_MAX_BYTES (256 * MIB)

static int read_file(Arena *arena, const char *path, Bytes *ret_content, Error *error) {
    int result = offline_read_bytes(arena, path, FILE_MAX_BYTES, ret_content, error);
    return result >= 0 && ret_content->size > FILE_MAX_BYTES
               ? error_set(error, EFBIG, "cannot read %s, which is over %zu MiB", path,
                           FILE_MAX_BYTES / MIB)
               : result;
}

/* What instances are grouped by: the first problem's label, or else the outcome. */
static const char *cause_of(Arena *arena, const Doc *verdict) {
    const DocEntry *first = doc_first(doc_get(verdict, "problems"));
    if (first && *doc_text_at(first->value, "code"))
        return problem_label_of(arena, first->value);
    return !verdict                                     ? "no-verdict"
           : doc_bool(doc_get(verdict, "ready"), false) ? "none"
                                                        : "not-stated";
}

static void add_instance(Doc *instances, const char *file, const ConsoleLog *log,
                         const char *error) {
    Arena *arena = instances->arena;
    Doc *verdict = console_log_verdict(arena, log->text), *item = doc_new_map(arena);
    doc_set_string(item, "file", redact_message(arena, text_equal(file, "-") ? "<stdin>" : file));
    doc_set_string(item, "instanceId",
                   log->instance_id ? redact_message(arena, log->instance_id) : NULL);
    doc_set_string(item, "cause", cause_of(arena, verdict));
    doc_set(item, "verdict", verdict ? verdict : doc_new(arena, DOC_NULL, item->origin));
    doc_set_string(item, "error", error ? redact_message(arena, error) : NULL);
    doc_append(instances, item);
    if (error)
        log_error("%s", doc_text_at(item, "error"));
}

static void add_file(Doc *instances, const char *path) {
    SCOPED_ARENA Arena *arena = arena_new();
    ConsoleLogs logs = {0};
    Bytes content = {0};
    Error error;
    bool is_whole = read_file(arena, path, &content, &error) >= 0;
    if (is_whole && !(is_whole = console_logs_open(arena, content, &logs)))
        snprintf(error.message, sizeof(error.message),
                 "%s is JSON, but its reply number %zu is cut off, malformed, or has other text "
                 "before it",
                 text_equal(path, "-") ? "standard input" : path, logs.count + 1);
    VECTOR_EACH (log, &logs)
        add_instance(instances, path, log, NULL);
    if (!is_whole)
        add_instance(instances, path, &(ConsoleLog){NULL, bytes_of("")}, error.message);
}

static bool is_ready(const Doc *instance) {
    return doc_bool(doc_at(instance, "verdict.ready"), false);
}

static const char *name_of(Arena *arena, const Doc *instance) {
    const char *id = doc_text_at(instance, "instanceId"),
               *node = doc_text_at(instance, "verdict.node");
    return arena_printf(arena, "%s%s%s%s", *id ? id : doc_text_at(instance, "file"),
                        *node ? " (" : "", node, *node ? ")" : "");
}

static void print_instance(Arena *arena, const Doc *instance) {
    const Doc *verdict = doc_get(instance, "verdict");
    const char *time = doc_text_at(verdict, "time");
    if (!doc_is_set(verdict)) {
        printf("%s: %s\n", name_of(arena, instance),
               styled(arena, stdout, STYLE_YELLOW, "no verdict"));
        return;
    }
    printf("%s: %s%s%s%s\n", name_of(arena, instance),
           is_ready(instance) ? styled(arena, stdout, STYLE_GREEN, "Ready")
                              : styled(arena, stdout, STYLE_RED, "NOT READY"),
           *time
               ? arena_printf(arena, " at %s, in the phase %s", time, doc_text_at(verdict, "phase"))
               : "",
           doc_bool(doc_get(verdict, "atShutdown"), false) ? ", as it shut down" : "",
           *time ? "" : "; a part of the block is lost");
}

static void print_explanation(Arena *arena, const Doc *instance) {
    const char *cause = doc_text_at(instance, "cause");
    status_print_problems(arena, stdout, doc_get(instance, "verdict"));
    if (text_equal(cause, "no-verdict") && !*doc_text_at(instance, "error"))
        puts("\nnodeboot has written nothing here. The image may lack it, the boot may not have "
             "got that\n"
             "far, or the log may be old: on EC2, use --latest.");
}

/* Largest first, and otherwise in the order of the files. */
static Doc *group(Arena *arena, const Doc *instances) {
    Doc *by_cause = doc_new_map(arena), *sorted = doc_new_map(arena);
    DOC_EACH (instance, instances)
        doc_append(doc_ensure(by_cause, doc_text_at(instance->value, "cause"), DOC_LIST),
                   instance->value);
    while (by_cause->count) {
        const DocEntry *largest = doc_first(by_cause);
        DOC_EACH (entry, by_cause)
            largest = entry->value->count > largest->value->count ? entry : largest;
        const char *cause = largest->key;
        doc_set(sorted, cause, doc_take(by_cause, cause));
    }
    return sorted;
}

/* Of a group, the first's problems are shown whole, and another's only where its evidence differs.
 */
static void print_group(Arena *arena, const char *cause, const Doc *members) {
    const Doc *first = members->first->value;
    const char *title = text_equal(cause, "none")         ? "Ready"
                        : text_equal(cause, "no-verdict") ? "no verdict"
                        : text_equal(cause, "not-stated") ? "not Ready, with no cause stated"
                                                          : cause;
    Strings shown = {0};
    printf("%s\n", styled(arena, stdout, STYLE_BOLD,
                          arena_printf(arena, "%s: %s", counted(arena, members->count, "instance"),
                                       title)));
    DOC_EACH (member, members) {
        printf("  ");
        print_instance(arena, member->value);
        DOC_EACH (problem, doc_at(member->value, "verdict.problems")) {
            const char *own = doc_text_at(problem->value, "evidence");
            if (member->previous && !strings_contain(&shown, own))
                printf("    %s%s%s\n",
                       problem->previous ? problem_label_of(arena, problem->value) : "",
                       problem->previous ? ": " : "", own);
            if (!member->previous)
                VECTOR_PUSH(arena, &shown, own);
        }
    }
    print_explanation(arena, first);
    putchar('\n');
}

static ExitStatus run(const Invocation *invocation) {
    Arena *arena = invocation->arena;
    if (!invocation->files.count && isatty(STDIN_FILENO))
        return fail_usage(invocation->command, "why needs a FILE, or a log on standard input");
    Strings files = invocation->files.count ? invocation->files : strings_of(arena, STRINGS("-"));
    Doc *instances = doc_new(arena, DOC_LIST, (Origin){0});
    VECTOR_EACH (path, &files)
        add_file(instances, *path);

    size_t ready = 0, unknown = 0;
    DOC_EACH (instance, instances) {
        ready += is_ready(instance->value);
        unknown += !doc_is_set(doc_get(instance->value, "verdict"));
    }
    const Doc *groups = group(arena, instances);
    if (invocation->options[OPTION_JSON]) {
        Doc *result = doc_new_map(arena);
        doc_set_bool(result, "ok", ready == instances->count);
        DOC_EACH (entry, groups)
            doc_set_int(doc_ensure(result, "causes", DOC_MAP), entry->key,
                        (int64_t)entry->value->count);
        doc_set(result, "instances", instances);
        fputs(json_write(arena, result, JSON_INDENTED), stdout);
    } else if (instances->count == 1) {
        print_instance(arena, instances->first->value);
        print_explanation(arena, instances->first->value);
    } else {
        DOC_EACH (entry, groups)
            print_group(arena, entry->key, entry->value);
        printf("%zu Ready, %zu not Ready, %zu with no verdict.\n", ready,
               instances->count - ready - unknown, unknown);
    }
    return unknown ? EXIT_CANNOT : ready < instances->count ? EXIT_REFUSED : EXIT_GOOD;
}

const Command command_why = {
    "why",
    "[FILE...]",
    "read console logs, and say why each instance did not join",
    "Prints the last verdict in each console log, and groups several by their cause. A FILE is a "
    "raw\n"
    "log, or the JSON of 'aws ec2 get-console-output', once or many times over. - or no FILE is\n"
    "standard input. Exits 0 if all ended Ready, 1 if any did not, and 3 if a log has no verdict.",
    TAKES(OPTION_JSON),
    .max_files = SIZE_MAX,
    .run = run,
};
