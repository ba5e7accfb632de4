/* The user data of an EC2 instance or a launch template, wherever it was found. */

#include "kinds.h"
#include "nodeboot/base/encoding.h"

static bool names_no_cluster(const Resource *resource) {
    SCOPED_ARENA Arena *scratch = arena_new();
    Facts facts = facts_example(scratch);
    Input input = resource->input;
    return findings_have(
        &plan_make(scratch, &(Inputs){&input, 1, 1}, &facts, PURPOSE_EXPLAIN, SCRIPTS_ARE_READ)
             ->findings,
        CODE_NO_CLUSTER);
}

static const Source *source_of(Arena *arena, const Ec2UserData *given) {
    SCOPED_ARENA Arena *scratch = arena_new();
    const Doc *value = given->value;
    Bytes text = {value->text, value->text_size}, decoded;
    Source *source = ARENA_NEW(arena, Source);
    if (base64_decode(scratch, text, &decoded))
        *source = (Source){.name = arena_printf(arena, "%s (%s, decoded)",
                                                value->origin.source->name, given->name),
                           .text = text,
                           .holder = value->origin};
    else
        *source = *scalar_source(arena, value);
    source->is_secret = given->is_sensitive;
    return source;
}

static void take_as_fragment(Resource *resource, const Ec2UserData *given, Launcher launcher,
                             bool is_mime) {
    Findings *findings = &resource->findings;
    resource_set_user_data(resource, resource->user_data,
                           launcher == LAUNCHER_NONE || launcher == LAUNCHER_EITHER ? LAUNCHER_EKS
                                                                                    : launcher);
    if (launcher == LAUNCHER_NONE)
        findings_note(findings, CODE_READ_AS_FRAGMENT, resource->origin,
                      "this names neither an image nor a cluster, so it is read as a managed node "
                      "group's fragment");
    if (given->is_template && !is_mime && resource->launcher == LAUNCHER_EKS &&
        (resource->family == FAMILY_AL2 || resource->family == FAMILY_AL2023)) {
        findings_warn(findings, CODE_REFUSED_AT_LAUNCH, resource->origin,
                      "a managed node group of Amazon Linux takes only MIME multi-part user data");
        findings_help(findings, "in Terraform, wrap it with the data source cloudinit_config");
    }
}

void ec2_user_data_add(Document *document, Ec2UserData given, DocumentOptions options) {
    SCOPED_ARENA Arena *scratch = arena_new();
    Arena *arena = document->findings.arena;
    if (!doc_string(given.value) || !given.value->text_size)
        return;
    const Source *source = source_of(arena, &given);
    Findings unopened = {scratch};
    Parts parts = userdata_open_source(&unopened, source);
    bool is_unrelated = !given.is_asked_for && !parts_are_about_kubernetes(&parts);
    if (is_unrelated && given.may_be_anything)
        return;

    /* The value's own text is of no use in an excerpt, and may hold anything. */
    Origin origin = given.value->origin;
    origin.secret = true;
    Resource *resource = resource_add(document, given.name, origin);
    resource_set_user_data(resource, source, LAUNCHER_NONE);
    if (given.instance_type && *given.instance_type)
        VECTOR_PUSH(arena, &resource->instance_types, given.instance_type);
    if (given.is_template && !resource->user_data->holder.source) {
        findings_error(&resource->findings, CODE_BAD_ENCODING, origin,
                       "EC2 takes a launch template's user data only as base64");
        findings_help(&resource->findings, "in Terraform, use base64encode() or filebase64()");
    }

    bool lacks_image = given.is_template && !given.has_image;
    if (is_unrelated && !lacks_image && !findings_errors(&unopened)) {
        resource_leave_out(resource, SEVERITY_WARNING, origin,
                           "nothing in its user data has to do with joining a cluster");
        resource->is_unrelated = true;
    } else if ((lacks_image || options.launcher != LAUNCHER_NONE) && names_no_cluster(resource)) {
        take_as_fragment(resource, &given, options.launcher,
                         parts.count && parts.items[0].source->part);
    }
}
