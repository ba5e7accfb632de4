#include "nodeboot/cli/cli.h"

#include "commands.h"

int cli_main(int argc, char **argv) {
    static const Command *const commands[] = {
        &command_status,  &command_wait,    &command_reload, &command_check,    &command_render,
        &command_explain, &command_convert, &command_diff,   &command_doctor,   &command_why,
        &command_bundle,  &command_run,     &command_token,  &command_internal, NULL};
    return command_line_run(commands, argc, argv);
}
