/* What the unit tests share. Each test gets a fresh arena and fresh findings. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "nodeboot/plan/plan.h"

extern Arena *arena;
extern Findings *findings;

int test_set_up(void **state);
int test_tear_down(void **state);

#define TEST(name) static void name(UNUSED void **state)
#define CASE(name) cmocka_unit_test_setup_teardown(name, test_set_up, test_tear_down)
#define RUN_TESTS(...)                                                                             \
    int main(void) {                                                                               \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests(tests, NULL, NULL);                                          \
    }

const Source *source_of(const char *text);
/* One line, with ' for ", which keeps expectations readable. */
const char *compact(const Doc *doc);
/* Every finding, as "input:1:2: error: message; help", a line each. */
const char *all_findings(const Findings *list);
void assert_contains(const char *text, const char *part);

/* The same numbers on every run. */
uint32_t random_below(uint32_t limit);
const char *random_text(const char *alphabet, size_t max_size);

/* Plans user data for the facts, as render would. `findings` then points to the plan's. */
const Plan *plan_for(const char *user_data, const Facts *facts);
/* The same for the example machine. */
const Plan *plan_of(const char *user_data);
/* A rendered file's text, or NULL. */
const char *file_of(const Plan *plan, const char *path);
/* A value in the rendered kubelet config, as compact() has it; "absent" if there is none. */
const char *kubelet_field(const Plan *plan, const char *path);
const char *kubelet_arguments(const Plan *plan);

/* User data that names a cluster, with the given text where more settings go. */
const char *node_config(const char *more_spec);
const char *bottlerocket(const char *more_toml);
#define BOOTSTRAP                                                                                  \
    "/etc/eks/bootstrap.sh demo --apiserver-endpoint https://api.example --b64-cluster-ca Q0E= "   \
    "--dns-cluster-ip 10.96.0.10 "
