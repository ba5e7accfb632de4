/* Taking a value as the type that a setting needs.
 *
 * Each returns a node of that type, or NULL after an error that names `what`. A value of another
 * type whose meaning is plain, such as a quoted number, is converted, with a warning. */
#pragma once

#include "nodeboot/base/findings.h"
#include "nodeboot/doc/doc.h"

typedef Doc *Expect(Findings *findings, Doc *value, const char *what);

Expect expect_string;
/* A string with no control character and no white space around it. */
Expect expect_line;
Expect expect_int;
Expect expect_bool;
Expect expect_map;
Expect expect_list;
/* A list of lines, from a list or from one string. Commas and spaces also separate items. */
Expect expect_words;
/* A string of base64, without the white space that it had. Never quoted in a finding. */
Expect expect_base64;

/* One of `choices`, in the letter case that they have. */
Doc *expect_choice(Findings *findings, Doc *value, const char *what, const char *const *choices);

/* Replaces each value in a list or map by what `expect` makes of it, and drops those that it
 * refuses. Nulls in a map stay, since they delete. Accepts NULL. */
Doc *expect_each(Findings *findings, Doc *container, const char *what, Expect *expect);
