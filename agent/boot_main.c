#include "nodeboot/cli/cli.h"

int main(int argc, char **argv) {
    return cli_boot_main(argc, argv);
}
