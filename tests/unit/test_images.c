/* Which credential provider serves which image, by the rules of kubelet's documentation. */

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

RUN_TESTS(CASE(a_name_gives_its_repository), CASE(a_pattern_matches_by_label_port_and_path))
