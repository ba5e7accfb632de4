/* A command, and the options that commands choose from. */
#pragma once

#include "nodeboot/base/text.h"

typedef enum { EXIT_GOOD, EXIT_REFUSED, EXIT_USAGE, EXIT_CANNOT } ExitStatus;

typedef enum {
    OPTION_CLUSTER,
    OPTION_REGION,
    OPTION_TO,
    OPTION_ROOT,
    OPTION_CONFIG,
    OPTION_USER_DATA,
    OPTION_FACTS,
    OPTION_INSTANCE_TYPE,
    OPTION_KUBELET_VERSION,
    OPTION_CONTAINERD_VERSION,
    OPTION_PARTIAL,
    OPTION_MERGED_BY,
    OPTION_RESOURCE,
    OPTION_SKIP_UNRELATED,
    OPTION_IGNORE,
    OPTION_FORMAT,
    OPTION_SOCKET,
    OPTION_TIMEOUT,
    OPTION_OUTPUT,
    OPTION_DRY_RUN,
    OPTION_IMAGE,
    OPTION_STRICT,
    OPTION_TIMELINE,
    OPTION_WATCH,
    OPTION_DEBUG,
    OPTION_JSON,
    OPTION_COUNT,
} Option;

#define TAKES(option) (1U << (option))
#define TAKES_FACTS                                                                                \
    (TAKES(OPTION_FACTS) | TAKES(OPTION_INSTANCE_TYPE) | TAKES(OPTION_KUBELET_VERSION) |           \
     TAKES(OPTION_CONTAINERD_VERSION))
#define TAKES_DOCUMENTS                                                                            \
    (TAKES_FACTS | TAKES(OPTION_PARTIAL) | TAKES(OPTION_MERGED_BY) | TAKES(OPTION_RESOURCE))

typedef struct Command Command;

typedef struct {
    Arena *arena;
    const Command *command;
    const char *options[OPTION_COUNT]; /* NULL if not given; "" for a switch */
    Strings lists[OPTION_COUNT];       /* the values of every use, split at commas */
    Strings files;
} Invocation;

struct Command {
    const char *name, *arguments, *summary, *details; /* no summary keeps it out of the overview */
    unsigned takes, requires;
    size_t min_files, max_files;
    ExitStatus (*run)(const Invocation *invocation);
    bool passes_arguments_on; /* none of them is an option of ours */
};

/* Those that only read files. On a node, `explain` and `diff` can do more. */
extern const Command command_check, command_render, command_convert, command_explain_file,
    command_diff_files;

#define DIFF_FILES_DETAILS                                                                         \
    "Shows how the nodes of A and B differ, in any dialects and with their defaults, and where "   \
    "each\n"                                                                                       \
    "value is from. Exits 0 if they are the same, and 1 if they are not, or if a file is refused."

/* Runs one of `commands`, a list that ends in NULL, and returns the exit status. */
int command_line_run(const Command *const *commands, int argc, char **argv);

/* Without its dashes. */
const char *option_name(Option option);

/* Both print the message, and return their exit status. */
ExitStatus fail_usage(const Command *command, const char *format, ...) PRINTF_LIKE(2);
ExitStatus fail_cannot(const char *message);
