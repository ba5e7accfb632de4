#include "nodeboot/dialect/trace.h"

Origin step_origin(const Step *step) {
    /* The lines of an item only map to the user's file if it is a block. */
    return step->item.line && (!step->at.source || !step->at.source->lines_before) ? step->item
                                                                                   : step->at;
}

void trace_mark_setting(Trace *trace, const char *path) {
    for (size_t i = 0; trace && i < trace->count; i++) {
        Step *step = &trace->items[i];
        step->is_setting |= step->kind == STEP_WRITE && text_equal(step->path, path);
    }
}
