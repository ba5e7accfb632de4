/* The two programs of a node. Each returns the exit status. */
#pragma once

/* Has every command. */
int cli_main(int argc, char **argv);
/* Has the commands that a boot runs, and starts the other program for the rest. */
int cli_boot_main(int argc, char **argv);
