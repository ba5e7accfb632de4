/* Parsing and help for all commands. */

#include <getopt.h>
#include <stdio.h>

#include "nodeboot/base/log.h"
#include "nodeboot/base/paths.h"
#include "nodeboot/base/suggest.h"
#include "nodeboot/dialect/write.h"
#include "nodeboot/offline/command.h"

static const struct {
    const char *name, *value, *help;
} options[OPTION_COUNT] = {
    [OPTION_CLUSTER] = {"cluster", "NAME", "the EKS cluster; on a local outpost, its ID"},
    [OPTION_REGION] = {"region", "REGION", "the cluster's region (default: the instance's)"},
    [OPTION_TO] = {"to", "DIALECT", TARGET_NAMES},
    [OPTION_ROOT] = {"root", "DIR", "read and write the node's files below DIR"},
    [OPTION_CONFIG] = {"config", "FILE",
                       "nodeboot's settings (default: /etc/nodeboot/nodeboot.yaml)"},
    [OPTION_USER_DATA] = {"user-data", "FILE", "use FILE in place of the cloud's user data"},
    [OPTION_FACTS] = {"facts", "FILE", "the machine's facts, as JSON"},
    [OPTION_INSTANCE_TYPE] = {"instance-type", "TYPE", "the EC2 instance type, such as m5.large"},
    [OPTION_KUBELET_VERSION] = {"kubelet-version", "VERSION", "kubelet's version, such as 1.33"},
    [OPTION_CONTAINERD_VERSION] = {"containerd-version", "VERSION",
                                   "containerd's version, such as 2.1"},
    [OPTION_PARTIAL] = {"partial", NULL,
                        "FILE is a fragment, to which EKS or Karpenter adds the rest"},
    [OPTION_MERGED_BY] = {"merged-by", "NAME", "the same, and only eks or only karpenter does"},
    [OPTION_RESOURCE] = {"resource", "NAME", "read only this resource of a manifest or a plan"},
    [OPTION_SKIP_UNRELATED] = {"skip-unrelated", NULL,
                               "FILEs may be of any kind, and none need hold user data"},
    [OPTION_IGNORE] = {"ignore", "CODE", "leave out the findings with this code"},
    [OPTION_FORMAT] = {"format", "FORMAT", "print everything as text, json, github or sarif"},
    [OPTION_SOCKET] = {"socket", "PATH", "the status socket (default: " DEFAULT_SOCKET_PATH ")"},
    [OPTION_TIMEOUT] = {"timeout", "TIME",
                        "give up after TIME, such as 90s; 0 for never (default: 10m)"},
    [OPTION_OUTPUT] = {"output", "FILE", "write to FILE, or to standard output for -"},
    [OPTION_DRY_RUN] = {"dry-run", NULL, "only say what would change, and what would restart"},
    [OPTION_IMAGE] = {"image", NULL, "check the image, not a running node"},
    [OPTION_STRICT] = {"strict", NULL, "fail on warnings too"},
    [OPTION_TIMELINE] = {"timeline", NULL, "draw where the boot's time went"},
    [OPTION_WATCH] = {"watch", NULL, "show each change, until interrupted; as JSON, a line each"},
    [OPTION_DEBUG] = {"debug", NULL, "log each change of state, as NODEBOOT_LOG_LEVEL=debug does"},
    [OPTION_JSON] = {"json", NULL, "print JSON"},
};

/* getopt_long's codes for our options, above any character. */
enum { FIRST_CODE = 256 };

const char *option_name(Option option) {
    return options[option].name;
}

ExitStatus fail_usage(const Command *command, const char *format, ...) {
    SCOPED_ARENA Arena *arena = arena_new();
    va_list args;
    va_start(args, format);
    log_error("%s", arena_vprintf(arena, format, args));
    va_end(args);
    fprintf(stderr, "Try 'nodeboot %s%s--help'.\n", command ? command->name : "",
            command ? " " : "");
    return EXIT_USAGE;
}

ExitStatus fail_cannot(const char *message) {
    log_error("%s", message);
    return EXIT_CANNOT;
}

static void print_overview(const Command *const *commands, FILE *stream) {
    fputs("nodeboot turns a freshly booted machine into a Kubernetes worker.\n\nUsage: nodeboot "
          "COMMAND [OPTION...]\n\nCommands:\n",
          stream);
    for (const Command *const *command = commands; *command; command++) {
        if ((*command)->summary)
            fprintf(stream, "  %-8s %s\n", (*command)->name, (*command)->summary);
    }
    fputs("\n'nodeboot COMMAND --help' describes a command, and 'nodeboot --version' gives the "
          "version.\n"
          "Exit status: 0 good, 1 refused or not ready, 2 usage, 3 could not ask or act.\n",
          stream);
}

static ExitStatus print_help(Arena *arena, const Command *command) {
    printf("Usage: nodeboot %s %s%s[OPTION...]\n\n%s\n\nOptions:\n", command->name,
           command->arguments, *command->arguments ? " " : "", command->details);
    for (Option option = 0; option < OPTION_COUNT; option++) {
        const char *value = options[option].value;
        if (command->takes & TAKES(option))
            printf("  --%-27s %s\n",
                   arena_printf(arena, "%s %s", options[option].name, value ? value : ""),
                   options[option].help);
    }
    return EXIT_GOOD;
}

static ExitStatus print_version(void) {
    puts("nodeboot " NODEBOOT_VERSION);
    return EXIT_GOOD;
}

static ExitStatus refuse_unknown(Arena *arena, const Command *command, const char *what,
                                 const Suggestion *suggestion) {
    const char *advice =
        suggestion->nearest ? arena_printf(arena, "; did you mean '%s'?", suggestion->nearest) : "";
    return fail_usage(command, "unknown %s '%s'%s", what, suggestion->written, advice);
}

static ExitStatus refuse_option(Arena *arena, const Command *command, const char *word) {
    Suggestion suggestion = {0};
    text_cut(arena, word, '=', &suggestion.written);
    for (Option option = 0; option < OPTION_COUNT; option++) {
        if (command->takes & TAKES(option))
            suggestion_offer(&suggestion, arena_printf(arena, "--%s", options[option].name));
    }
    return refuse_unknown(arena, command, "option", &suggestion);
}

static ExitStatus check_and_run(const Invocation *invocation) {
    const Command *command = invocation->command;
    for (Option option = 0; option < OPTION_COUNT; option++) {
        const char *value = invocation->options[option];
        if (options[option].value && (value ? !*value : command->requires & TAKES(option)))
            return fail_usage(command, "%s needs --%s %s", command->name, options[option].name,
                              options[option].value);
    }
    if (invocation->files.count < command->min_files)
        return fail_usage(command, "%s needs a FILE, or - for standard input", command->name);
    if (invocation->files.count > command->max_files)
        return fail_usage(command, "unexpected argument '%s'",
                          invocation->files.items[command->max_files]);
    return command->run(invocation);
}

static ExitStatus parse_and_run(Arena *arena, const Command *command, int argc, char **argv) {
    struct option table[OPTION_COUNT + 3] = {{"help", no_argument, NULL, 'h'},
                                             {"version", no_argument, NULL, 'V'}};
    size_t count = 2;
    for (Option option = 0; option < OPTION_COUNT; option++) {
        if (command->takes & TAKES(option))
            table[count++] = (struct option){
                options[option].name, options[option].value ? required_argument : no_argument, NULL,
                FIRST_CODE + (int)option};
    }

    Invocation invocation = {arena, command};
    for (int code; (code = getopt_long(argc, argv, command->passes_arguments_on ? "+:h" : ":h",
                                       table, NULL)) != -1;) {
        if (code == 'h')
            return print_help(arena, command);
        if (code == 'V')
            return print_version();
        if (code == ':')
            return fail_usage(command, "%s needs a value", argv[optind - 1]);
        if (code < FIRST_CODE)
            return refuse_option(arena, command,
                                 optopt && optopt < FIRST_CODE ? arena_printf(arena, "-%c", optopt)
                                                               : argv[optind - 1]);
        invocation.options[code - FIRST_CODE] = optarg ? optarg : "";
        Strings values = text_split(arena, optarg ? optarg : "", ", ");
        VECTOR_EACH (value, &values)
            VECTOR_PUSH(arena, &invocation.lists[code - FIRST_CODE], *value);
    }
    for (; optind < argc; optind++)
        VECTOR_PUSH(arena, &invocation.files, argv[optind]);
    return check_and_run(&invocation);
}

static ExitStatus dispatch(Arena *arena, const Command *const *commands, int argc, char **argv) {
    if (argc < 2) {
        print_overview(commands, stderr);
        return EXIT_USAGE;
    }
    if (text_equal(argv[1], "--version"))
        return print_version();
    bool wants_help = TEXT_IN(argv[1], "--help", "-h", "help");
    if (wants_help && argc == 2) {
        print_overview(commands, stdout);
        return EXIT_GOOD;
    }

    Suggestion suggestion = {argv[wants_help ? 2 : 1]};
    for (const Command *const *command = commands; *command; command++) {
        if (text_equal((*command)->name, suggestion.written))
            return wants_help ? print_help(arena, *command)
                              : parse_and_run(arena, *command, argc - 1, argv + 1);
        suggestion_offer(&suggestion, (*command)->name);
    }
    return refuse_unknown(arena, NULL, "command", &suggestion);
}

int command_line_run(const Command *const *commands, int argc, char **argv) {
    SCOPED_ARENA Arena *arena = arena_new();
    ExitStatus status = dispatch(arena, commands, argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        status = fail_cannot("cannot write to standard output");
    return (int)status;
}
