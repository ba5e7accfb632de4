#include "on_purpose.h"

const char *difference_explain(UNUSED const Difference *difference) {
    return NULL;
}
