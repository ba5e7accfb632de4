/* PowerShell, followed as far as a boot script needs: strings, variables and one statement after
 * another. A value that only running would tell is a null whose text says what it depends on. */
#pragma once

#include "nodeboot/base/findings.h"
#include "nodeboot/doc/doc.h"

typedef struct {
    Doc *value;
    bool is_parameter; /* -Name, without its dash */
} PowerShellWord;

typedef struct {
    VECTOR(PowerShellWord) words;
    bool is_conditional;
} PowerShellCommand;

typedef struct {
    VECTOR(PowerShellCommand) commands;
    Doc *variables; /* by name in lower case, as they are at the end */
} PowerShellScript;

/* `start` and `end` are within the source's text. */
PowerShellScript powershell_read(Findings *findings, const Source *source, const char *start,
                                 const char *end);
