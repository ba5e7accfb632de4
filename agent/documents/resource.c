/* A resource as the input of a plan. */

#include "launch.h"

static const Resource *resource_of(const Assembler *assembler) {
    return (const Resource *)assembler;
}

static Parts assemble(const Assembler *assembler, Findings *findings, const Facts *facts) {
    Launch launch = launch_new(resource_of(assembler), findings, facts);
    launch.resource->assemble(&launch);

    /* convert tells parts apart by their numbers. The user's MIME parts keep theirs. */
    unsigned highest = 0;
    VECTOR_EACH (part, &launch.parts)
        highest = part->source->part > highest ? part->source->part : highest;
    VECTOR_EACH (source, &launch.composed)
        (*source)->part = ++highest;
    return launch.parts;
}

static void review(const Assembler *assembler, const Spec *spec) {
    const Resource *resource = resource_of(assembler);
    if (resource->launcher != LAUNCHER_NONE && resource->family != FAMILY_UNKNOWN)
        review_merge(resource, spec);
    if (resource->review)
        resource->review(resource, spec);
}

static Resource *copy_of(Arena *arena, const Resource *resource) {
    Resource *copy = ARENA_NEW(arena, Resource);
    *copy = *resource;
    copy->input.assembler = &copy->assembler;
    return copy;
}

static void assemble_whole(Launch *launch) {
    launch_add_user_data(launch, launch->resource->user_data, NULL);
}

static void set_launcher(Resource *resource, Launcher launcher) {
    resource->launcher = launcher;
    resource->assemble = launcher == LAUNCHER_NONE        ? assemble_whole
                         : launcher == LAUNCHER_KARPENTER ? karpenter_assemble
                                                          : eks_assemble;
    resource->review = launcher == LAUNCHER_KARPENTER ? karpenter_review : NULL;
}

static const Assembler *with_fragment(const Assembler *assembler, Arena *arena,
                                      const Source *fragment, System system) {
    if (resource_of(assembler)->launcher == LAUNCHER_NONE)
        return NULL;
    Resource *copy = copy_of(arena, resource_of(assembler));
    copy->user_data = fragment;
    copy->family = system == SYSTEM_AL2      ? FAMILY_AL2
                   : system == SYSTEM_AL2023 ? FAMILY_AL2023
                                             : FAMILY_BOTTLEROCKET;
    set_launcher(copy, copy->launcher);
    return &copy->assembler;
}

const Resource *resource_launched_by(Arena *arena, const Resource *resource, Launcher launcher) {
    Resource *copy = copy_of(arena, resource);
    set_launcher(copy, launcher);
    return copy;
}

Resource *resource_add(Document *document, const char *name, Origin origin) {
    Arena *arena = document->findings.arena;
    Resource *resource = ARENA_NEW(arena, Resource);
    *resource = (Resource){
        .assembler = {assemble, review, with_fragment},
        .input = {INPUT_USER_DATA, origin.source->name, .assembler = &resource->assembler},
        .name = name,
        .origin = origin,
        .findings = {arena}};
    VECTOR_PUSH(arena, &document->resources, resource);
    return resource;
}

void resource_leave_out(Resource *resource, Severity severity, Origin origin, const char *why) {
    resource->is_left_out = true;
    findings_add(&resource->findings, severity, CODE_NOT_CHECKED, origin,
                 "this is not checked, since %s", why);
}

static bool mentions(const Part *part, const char *const *words) {
    for (; *words; words++) {
        if (strstr(part->source->text.data, *words))
            return true;
    }
    return false;
}

bool parts_are_about_kubernetes(const Parts *parts) {
    bool found = false;
    VECTOR_EACH (part, parts)
        found |= mentions(part, STRINGS("/etc/eks/", "/etc/kubernetes/kubelet", "kubelet.service",
                                        "kubeadm", "nodeadm", "node.eks.aws", "NodeConfig",
                                        "settings.kubernetes", "EKSBootstrap"));
    return found;
}

/* Scripts alone are taken for AL2's, unless they use a file that only AL2023 has. */
static Family family_of_part(const Part *part) {
    static const struct {
        const char *format;
        Family family;
    } rows[] = {{"nodeadm", FAMILY_AL2023},
                {"bottlerocket", FAMILY_BOTTLEROCKET},
                {"windows", FAMILY_WINDOWS},
                {"ignition", FAMILY_UNKNOWN},
                {"kubeadm", FAMILY_UNKNOWN}};
    const char *format = dialect_format(part);
    ARRAY_EACH (row, rows) {
        if (text_equal(row->format, format))
            return row->family;
    }
    if (mentions(part, STRINGS("kubeadm join")))
        return FAMILY_UNKNOWN;
    return mentions(part, STRINGS("nodeadm", "node.eks.aws", "/etc/kubernetes/kubelet/config.json"))
               ? FAMILY_AL2023
               : FAMILY_AL2;
}

Family family_of(const Source *user_data) {
    SCOPED_ARENA Arena *scratch = arena_new();
    Parts parts = userdata_open_source(&(Findings){scratch}, user_data);
    VECTOR_EACH (part, &parts) {
        if (family_of_part(part) != FAMILY_AL2)
            return family_of_part(part);
    }
    return FAMILY_AL2;
}

void resource_set_user_data(Resource *resource, const Source *user_data, Launcher launcher) {
    resource->user_data = user_data;
    if (launcher != LAUNCHER_NONE && resource->family == FAMILY_UNKNOWN)
        resource->family = family_of(user_data);
    /* Neither EKS nor Karpenter adds anything to Ignition or to a kubeadm join. */
    set_launcher(resource, resource->family == FAMILY_UNKNOWN ? LAUNCHER_NONE : launcher);
}
