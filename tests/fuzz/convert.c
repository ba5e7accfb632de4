/* The writers, and cutting a script around its call. */

#include "nodeboot/convert/convert.h"

#include "support.h"

void fuzz(Arena *arena, Bytes input) {
    Facts facts = facts_example(arena);
    const char *const targets[] = {"nodeadm", "bottlerocket", "al2"};
    const Conversion *conversion =
        convert_user_data(arena, &(Input){INPUT_USER_DATA, "input", input}, &facts,
                          target_find(targets[input.size % 3]));
    require(conversion->text || findings_errors(&conversion->plan->findings),
            "a refusal has a reason");
}
