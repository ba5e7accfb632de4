/* Undoing what editors and templates do to a text. Line numbers stay as they were. */
#pragma once

#include "nodeboot/base/text.h"

Bytes tidy_skip_bom(Bytes text);
/* A text whose lines end in CR alone gets LFs. Any other is returned as it is. */
Bytes tidy_lone_returns(Arena *arena, Bytes text);
/* The text from its first line that is not blank. */
Bytes tidy_skip_blank_lines(Bytes text);
/* The spaces and tabs that the first line starts with. */
Bytes tidy_first_indent(Bytes text);
/* The indentation that all lines share, blank ones aside. */
Bytes tidy_common_indent(Bytes text);
/* With LF line ends, and without `indent` wherever a line starts with it. */
Bytes tidy_lines(Arena *arena, Bytes text, Bytes indent);
