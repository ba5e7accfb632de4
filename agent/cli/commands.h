/* The commands that need a node. */
#pragma once

#include "nodeboot/offline/command.h"

extern const Command command_run, command_status, command_wait, command_reload, command_token,
    command_doctor, command_explain, command_diff, command_why, command_bundle, command_internal;
