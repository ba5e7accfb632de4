/* Which credential provider serves which image, by the rules of kubelet's documentation; and when
 * images are pulled. */

#include "nodeboot/spec/images.h"
#include "support.h"

TEST(a_name_gives_its_repository) {
    static const char *const rows[][2] = {
        {"nginx", "docker.io/library/nginx"},
        {"nginx:1.2", "docker.io/library/nginx"},
        {"team/app@sha256:00", "docker.io/team/app"},
        {"index.docker.io/nginx", "docker.io/library/nginx"},
        {"localhost/app:1", "localhost/app"},
        {"host:5000/app", "host:5000/app"},
        {"a.example:5000/b/c:1@sha256:00", "a.example:5000/b/c"},
    };
    ARRAY_EACH (row, rows)
        assert_string_equal(image_repository(arena, (*row)[0]), (*row)[1]);
}

TEST(a_pattern_matches_by_label_port_and_path) {
    static const struct {
        const char *pattern, *repository;
        bool matches;
    } rows[] = {
        {"*.a.example", "b.a.example/app", true},
        {"*.a.example", "a.example/app", false},
        {"*.example", "b.a.example/app", false},
        {"app*.a.*", "apps.a.example/app", true},
        {"a.example", "a.example.other/app", false},
        {"a.example", "a.example:5000/app", false},
        {"a.example:5000", "a.example/app", false},
        {"a.example:5000/team", "a.example:5000/team/app", true},
        {"a.example/team", "a.example/other/app", false},
        {"a.example/*", "a.example/app", false},
        {"https://a.example", "a.example/app", true},
    };
    ARRAY_EACH (row, rows) {
        if (image_matches(arena, row->pattern, row->repository) != row->matches)
            fail_msg("%s against %s", row->pattern, row->repository);
    }
}

TEST(pulls_wait_for_scripts_that_may_concern_them) {
    static const struct {
        const char *script, *images, *more_spec;
        bool is_beside;
    } rows[] = {
        {"echo hello\n# No mount, and no proxy.", "preload: [a]", "", true},
        {"echo hello", "preloadAfterReady: [a]", "", false},
        {"echo hello", "preload: [a], waitForScripts: true", "", false},
        {"echo hello", "preload: [a]", "instance: {localStorage: {strategy: RAID0}}", false},
        {"mkdir -p /etc/containerd/certs.d", "preload: [a]", "", false},
        {"update-ca-trust", "preload: [a]", "", false},
        {"mount /dev/xvdb /data", "preload: [a]", "", false},
        {"mount /dev/xvdb /data", "preload: [a], waitForScripts: false", "", true},
    };
    Facts facts = facts_example(arena);
    ARRAY_EACH (row, rows) {
        Input inputs[] = {{INPUT_AGENT_SETTINGS, "own",
                           bytes_of(arena_printf(arena, "images: {%s}", row->images))},
                          {INPUT_IMAGE, "layer", bytes_of(node_config(row->more_spec))},
                          {INPUT_USER_DATA, "script",
                           bytes_of(arena_printf(arena, "#!/bin/sh\n%s", row->script))}};
        const Plan *plan =
            plan_make(arena, &(Inputs){inputs, 3, 3}, &facts, PURPOSE_RENDER, SCRIPTS_WILL_RUN);
        if (!plan->is_complete || plan->hold != HOLD_FOR_SCRIPTS)
            fail_msg("%s: %s", row->script, all_findings(&plan->findings));
        assert_int_equal(plan_pulls_beside_scripts(plan), row->is_beside);
    }
}

RUN_TESTS(CASE(pulls_wait_for_scripts_that_may_concern_them), CASE(a_name_gives_its_repository),
          CASE(a_pattern_matches_by_label_port_and_path))
