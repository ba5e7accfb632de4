/* The program for laptops and CI, which has only the commands that read files. */

#include "nodeboot/offline/command.h"

int main(int argc, char **argv) {
    static const Command *const commands[] = {&command_check,        &command_render,
                                              &command_explain_file, &command_convert,
                                              &command_diff_files,   NULL};
    return command_line_run(commands, argc, argv);
}
