#include "support.h"

#include "nodeboot/doc/json.h"

Arena *arena;
Findings *findings;
static uint64_t random_state;

int test_set_up(UNUSED void **state) {
    arena = arena_new();
    findings = ARENA_NEW(arena, Findings);
    findings->arena = arena;
    random_state = 0x9E3779B97F4A7C15;
    return 0;
}

int test_tear_down(UNUSED void **state) {
    arena = arena_free(arena);
    return 0;
}

const Source *source_of(const char *text) {
    return source_new(arena, "input", bytes_of(text));
}

const char *compact(const Doc *doc) {
    return doc ? text_replace(arena, text_trim(arena, json_write(arena, doc, JSON_ONE_LINE)), "\"",
                              "'")
               : "absent";
}

const char *all_findings(const Findings *list) {
    Buffer out = {arena};
    VECTOR_EACH (finding, &list->list)
        buffer_printf(&out, "%s: %s: %s; %s\n", origin_describe(arena, finding->origin),
                      severity_name(finding->severity), finding->message,
                      finding->help ? finding->help : "");
    return buffer_text(&out);
}

void assert_contains(const char *text, const char *part) {
    if (!text || !strstr(text, part))
        fail_msg("wanted <%s> in <%s>", part, text ? text : "nothing");
}

uint32_t random_below(uint32_t limit) {
    random_state ^= random_state << 13;
    random_state ^= random_state >> 7;
    random_state ^= random_state << 17;
    return (uint32_t)(random_state >> 16) % limit;
}

const char *random_text(const char *alphabet, size_t max_size) {
    Buffer out = {arena};
    for (size_t size = random_below((uint32_t)max_size + 1); size; size--)
        buffer_add_char(&out, alphabet[random_below((uint32_t)strlen(alphabet))]);
    return buffer_text(&out);
}

const Plan *plan_for(const char *user_data, const Facts *facts) {
    Input input = {INPUT_USER_DATA, "input", bytes_of(user_data)};
    Facts *kept = ARENA_NEW(arena, Facts);
    *kept = *facts;
    Plan *plan = plan_make(arena, &(Inputs){&input, 1, 1}, kept, PURPOSE_RENDER, SCRIPTS_ARE_READ);
    findings = &plan->findings;
    return plan;
}

const Plan *plan_of(const char *user_data) {
    Facts facts = facts_example(arena);
    return plan_for(user_data, &facts);
}

const char *file_of(const Plan *plan, const char *path) {
    if (!plan->is_complete)
        fail_msg("refused: %s", all_findings(&plan->findings));
    VECTOR_EACH (file, &plan->files.files) {
        if (text_equal(file->path, path))
            return file->content.data;
    }
    return NULL;
}

const char *kubelet_field(const Plan *plan, const char *path) {
    return compact(doc_at(
        json_parse(arena, bytes_of(file_of(plan, "/etc/kubernetes/kubelet/config.json"))), path));
}

const char *kubelet_arguments(const Plan *plan) {
    return file_of(plan, "/etc/eks/kubelet/environment");
}

const char *node_config(const char *more_spec) {
    return arena_printf(arena,
                        "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n"
                        "  cluster: {name: demo, apiServerEndpoint: 'https://api.example', "
                        "certificateAuthority: Q0E=, cidr: 10.96.0.0/16}\n  %s\n",
                        more_spec);
}

const char *bottlerocket(const char *more_toml) {
    return arena_printf(
        arena,
        "[settings.kubernetes]\ncluster-name = 'demo'\napi-server = 'https://api.example'\n"
        "cluster-certificate = 'Q0E='\n%s\n",
        more_toml);
}
