#include "nodeboot/dialect/trace.h"

void trace_mark_setting(Trace *trace, const char *path) {
    for (size_t i = 0; trace && i < trace->count; i++) {
        Step *step = &trace->items[i];
        step->is_setting |= step->kind == STEP_WRITE && text_equal(step->path, path);
    }
}
