/* Whether nodeboot manages a node or only observes it. A machine that would have joined without
 * nodeboot has to join with it, so any sign of another owner of the join counts. */

#include "mode.h"

static const Dialect *find_tool(const Reading *reading) {
    const Dialect *tool = NULL;
    VECTOR_EACH (layer, &reading->layers) {
        if ((*layer)->dialect && !(*layer)->dialect->is_kubeadms &&
            (!tool || layers_name_a_cluster(&(Layers){layer, 1, 1})))
            tool = (*layer)->dialect;
    }
    return tool;
}

static Mode decide(Mode mode, NodeMode kind, const char *reason) {
    mode.kind = kind;
    mode.reason = reason;
    return mode;
}

/* Why the node is taken to be kubeadm's, or NULL. */
static const char *find_sign_of_kubeadm(const Reading *reading) {
    const ModeFacts *facts = &reading->facts->for_mode;
    if (!facts->has_units)
        return NULL;
    if (facts->has_kubeadms_files)
        return "kubeadm join has run on this machine";
    if (reading->names_eks_tool)
        return NULL;
    if (reading->names_kubeadm)
        return "the user data is for kubeadm";
    return facts->has_kubeadm ? "the image has kubeadm, and the user data names no cluster" : NULL;
}

static Mode choose_for_kubeadm(const Reading *reading, Mode mode, const char *sign) {
    const ModeFacts *facts = &reading->facts->for_mode;
    Arena *arena = reading->arena;
    if (text_equal(mode.setting, "manage"))
        return decide(mode, NODE_JOINS_AS_KUBEADM,
                      arena_printf(arena, "%s, so nodeboot joins in kubeadm's place", mode.reason));
    /* With no kubelet either, a script is going to install both. */
    if (facts->has_kubeadm || !facts->has_kubelet)
        return decide(mode, NODE_IS_OBSERVED, sign);
    return decide(mode, NODE_JOINS_AS_KUBEADM,
                  "the image has no kubeadm, so nodeboot joins in its place");
}

static bool is_ignitions(const Reading *reading, const Mode *mode, bool names_cluster) {
    return reading->facts->ignition_result && !text_equal(mode->setting, "manage") &&
           (!names_cluster || (mode->tool && mode->tool->is_ignitions));
}

Mode mode_choose(const Reading *reading, bool was_called) {
    const ModeFacts *facts = &reading->facts->for_mode;
    Arena *arena = reading->arena;
    const Doc *setting = reading->mode;
    Mode mode = {.setting = setting ? setting->text : "auto", .tool = find_tool(reading)};
    mode.reason = !setting || text_equal(mode.setting, "auto")
                      ? "no other program owns the join"
                      : arena_printf(arena, "%s sets 'mode: %s'",
                                     origin_describe(arena, setting->origin), mode.setting);
    bool is_told_to_observe = text_equal(mode.setting, "observe"),
         names_cluster = was_called || layers_name_a_cluster(&reading->layers);
    if (!facts->is_asked)
        return mode;
    /* Its kubelet runs under our unit, and the other program's turn in this boot has passed. */
    if (reading->facts->kubelet_may_run)
        return is_told_to_observe
                   ? decide(
                         mode, NODE_IS_MANAGED,
                         arena_printf(arena, "%s, which counts from the next boot on", mode.reason))
                   : mode;

    const char *sign = names_cluster ? NULL : find_sign_of_kubeadm(reading);
    mode.is_kubeadms = sign;
    if (is_told_to_observe)
        return decide(mode, NODE_IS_OBSERVED, mode.reason);
    if (facts->lacks_user_data && facts->image == IMAGE_KUBEADM) {
        mode.is_kubeadms = true;
        return decide(mode, NODE_JOINS_AS_KUBEADM,
                      "the image is set up for a join in kubeadm's place");
    }
    if (is_ignitions(reading, &mode, names_cluster))
        return decide(mode, NODE_IS_OBSERVED,
                      arena_printf(arena, "Ignition has set this machine up, as %s shows",
                                   reading->facts->ignition_result));
    if (sign)
        return choose_for_kubeadm(reading, mode, sign);
    if (facts->lacks_user_data && facts->image == IMAGE_OBSERVE)
        return decide(mode, NODE_IS_OBSERVED, "the image is set up for another program to boot it");
    return mode;
}

const char *mode_name(const Mode *mode) {
    return mode->kind == NODE_IS_OBSERVED ? "observe" : "manage";
}

bool mode_needs_switch(const Mode *mode, ImageState image, ImageState *ret_wanted) {
    static const ImageState wanted[] = {[NODE_IS_MANAGED] = IMAGE_ON,
                                        [NODE_JOINS_AS_KUBEADM] = IMAGE_KUBEADM,
                                        [NODE_IS_OBSERVED] = IMAGE_OBSERVE};
    *ret_wanted = wanted[mode->kind];
    /* A node that nodeboot has joined may get the real kubeadm later, for an upgrade. */
    return image != *ret_wanted &&
           !(mode->kind == NODE_IS_OBSERVED && image == IMAGE_KUBEADM && mode->is_kubeadms);
}
