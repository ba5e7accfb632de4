#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/offline/machines.h"
#include "nodeboot/offline/offline.h"
#include "nodeboot/offline/terminal.h"
#include "nodeboot/sources/sources.h"

static int write_changed(Arena *arena, const char *root, const FileSet *wanted, Error *error) {
    FileSet changed = {.directories = wanted->directories};
    VECTOR_EACH (file, &wanted->files) {
        disk_sweep(root, disk_directory_of(arena, file->path), false);
        if (!disk_has(root, file))
            VECTOR_PUSH(arena, &changed.files, *file);
    }
    int result = disk_make_root(root, error);
    return result < 0 ? result : disk_write(root, &changed, error);
}

static void report(const Invocation *invocation, const Input *input, const Plan *plan,
                   const char *root, const char *machine) {
    Arena *arena = invocation->arena;
    Strings paths = {0};
    VECTOR_EACH (file, &plan->files.files)
        VECTOR_PUSH(arena, &paths, file->path);
    strings_sort(&paths);

    if (invocation->options[OPTION_JSON]) {
        Doc *result = offline_report(arena, input, plan, plan->is_complete);
        doc_set_strings(result, "files", &paths);
        fputs(json_write(arena, result, JSON_INDENTED), stdout);
    } else if (!plan->is_complete) {
        fprintf(stderr, "%s: refused: %s; nothing was written\n", input->name,
                findings_tally(arena, &plan->findings));
    } else {
        if (!invocation->options[OPTION_FACTS])
            fprintf(stderr, "nodeboot: note: rendered for %s; --facts describes a real machine\n",
                    machine);
        VECTOR_EACH (path, &paths)
            printf("%s%s\n", root, *path);
    }
}

static ExitStatus run(const Invocation *invocation) {
    Arena *arena = invocation->arena;
    const char *root = offline_root(arena, invocation->options[OPTION_ROOT]);
    MachineOptions options;
    Input input;
    Error error;

    ExitStatus status = machines_read_options(invocation, root, false, &options);
    if (status != EXIT_GOOD ||
        (status = offline_read(arena, invocation->files.items[0], &input)) != EXIT_GOOD)
        return status;
    const ExampleMachine *machine = machines_for(arena, &options, NULL).items;
    Sources sources = {arena, root, .may_block = true, .inputs = {&input, 1, 1}};
    if (sources_add_settings(&sources, invocation->options[OPTION_CONFIG], &error) < 0 ||
        sources_add_layers(&sources, &error) < 0)
        return fail_cannot(error.message);

    Plan *plan =
        plan_make(arena, &sources.inputs, &machine->facts, PURPOSE_RENDER, SCRIPTS_ARE_READ);
    int delivered = sources_add_awaited(&sources, plan, &error);
    if (delivered < 0)
        return fail_cannot(error.message);
    if (delivered)
        plan = plan_make(arena, &sources.inputs, &machine->facts, PURPOSE_RENDER, SCRIPTS_ARE_READ);
    sources_note_skipped(&sources, &plan->findings);
    if (!invocation->options[OPTION_JSON])
        print_findings(&plan->findings);
    if (plan->is_complete && write_changed(arena, root, &plan->files, &error) < 0)
        return fail_cannot(error.message);
    report(invocation, &input, plan, root, machine_describe(arena, machine));
    return plan->is_complete ? EXIT_GOOD : EXIT_REFUSED;
}

const Command command_render = {
    "render",
    "FILE --root DIR",
    "write the files that a node would write",
    "Writes below DIR what a node would write for the user data in FILE, and lists it. - is\n"
    "standard input. If DIR is an image, its own layers count. After an error nothing is written.",
    TAKES(OPTION_ROOT) | TAKES(OPTION_CONFIG) | TAKES_FACTS | TAKES(OPTION_JSON),
    TAKES(OPTION_ROOT),
    1,
    1,
    run,
};
