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
    OPTION_SOCKET,
    OPTION_TIMEOUT,
    OPTION_OUTPUT,
    OPTION_DRY_RUN,
    OPTION_IMAGE,
    OPTION_STRICT,
    OPTION_WATCH,
    OPTION_DEBUG,
    OPTION_JSON,
    OPTION_COUNT,
} Option;

#define TAKES(option) (1U << (option))
#define TAKES_FACTS                                                                                \
    (TAKES(OPTION_FACTS) | TAKES(OPTION_INSTANCE_TYPE) | TAKES(OPTION_KUBELET_VERSION))

typedef struct Command Command;

typedef struct {
    Arena *arena;
    const Command *command;
    const char *options[OPTION_COUNT]; /* NULL if not given; "" for a switch */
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
extern const Command command_check, command_render, command_convert, command_explain_file;

/* Runs one of `commands`, a list that ends in NULL, and returns the exit status. */
int command_line_run(const Command *const *commands, int argc, char **argv);

/* Both print the message, and return their exit status. */
ExitStatus fail_usage(const Command *command, const char *format, ...) PRINTF_LIKE(2);
ExitStatus fail_cannot(const char *message);
