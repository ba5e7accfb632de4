#include "nodeboot/spec/capacity.h"
#include "support.h"

static const Capacity m5_large = {3, 10, 29};

TEST(max_pods_and_reservations_follow_the_instance) {
    static const struct {
        const char *type;
        int64_t cpus;
        const char *max_pods, *reserved;
    } rows[] = {
        {"t3.micro", 1, "4", "{'cpu':'60m','memory':'299Mi'"},
        {"c5.4xlarge", 16, "234", "{'cpu':'110m','memory':'2829Mi'"},
        {"p5.48xlarge", 192, "100", "{'cpu':'550m','memory':'1355Mi'"},
        {"f1.16xlarge", 5, "394", "{'cpu':'82m','memory':'4589Mi'"},
        {"zz9.future", 3, "110", "{'cpu':'75m','memory':'1465Mi'"},
    };
    ARRAY_EACH (row, rows) {
        Facts facts = facts_example(arena);
        facts.instance_type = row->type;
        facts.cpus = row->cpus;
        const Plan *plan = plan_for(node_config(""), &facts);
        assert_string_equal(kubelet_field(plan, "maxPods"), row->max_pods);
        assert_contains(kubelet_field(plan, "kubeReserved"), row->reserved);
        assert_int_equal(plan->needs.facts, *row->type == 'z' ? NEED_INSTANCE_LIMITS : 0);
    }
}

TEST(expressions_give_what_cel_gives) {
    static const struct {
        const char *text;
        int64_t result;
    } rows[] = {
        {"((default_enis - 1) * (ips_per_eni - 1)) + 2", 20},
        {"max_pods < 20 ? max_pods : 20", 20},
        {"max_pods >= 29 && !(ips_per_eni != 10) ? 1 : 2 // why", 1},
        {"false ? 1 : true ? 2 : 3", 2},
        {"10 + -7 / 2", 7},
        {"10 + -7 % 2", 9},
        {"0x10 + 010", 26},
        {"true || 1 / 0 == 1 ? 5 : 1 / 0", 5},
        {"int(double(max_pods) * 0.8)", 23},
        {"double(max_pods) / 2e0", 14},
        {"10 + int (-.9e1 / 2.0)", 6},
        {"uint(max_pods) * 3u / 2U", 43},
        {"int(18446744073709551615u / 9223372036854775807u)", 2},
        {"double(max_pods) > 28.5 && bool('true') ? '7' : \"8\"", 7},
        {"int('+4') + int(double('1.5') * 2.0)", 7},
        {"int(string(-max_pods)) + 40", 11},
        {"1.0 / 0.0 > 9.0 ? 1 : int(1e99)", 1},
    };
    ARRAY_EACH (row, rows) {
        int64_t result;
        assert_null(capacity_evaluate(&m5_large, row->text, &result));
        assert_int_equal(result, row->result);
    }
}

TEST(anything_else_has_a_reason_and_no_result) {
    static const char *const texts[] = {"",
                                        "0",
                                        "2147483648",
                                        "1 / 0",
                                        "max_pods * 0.5",
                                        "min(1, 2)",
                                        "1 < 2",
                                        "1 + true",
                                        "1 ? 2 : 3",
                                        "(1",
                                        "1 2",
                                        "9223372036854775807 + 1",
                                        "true ? 1",
                                        "max_pods < 30.0 ? 1 : 2",
                                        "true ? 1 : 2.0",
                                        "5.0 % 2.0",
                                        "0.9",
                                        "5u - 6u + 2u",
                                        "-5u",
                                        "uint(-1)",
                                        "int(true)",
                                        "int(0.0 / 0.0)",
                                        "'1.5'",
                                        "'7",
                                        "1.",
                                        "max_pods + 1u"};
    ARRAY_EACH (text, texts) {
        int64_t result = -1;
        assert_non_null(capacity_evaluate(&m5_large, *text, &result));
        assert_int_equal(result, -1);
    }
    assert_string_equal(
        kubelet_field(plan_of(node_config("kubelet: {maxPodsExpression: 'min(5, max_pods)'}")),
                      "maxPods"),
        "29");
    assert_contains(all_findings(findings), "warning: maxPodsExpression is not used");
}

TEST(the_reason_says_whether_nodeadm_would_do_better) {
    int64_t result;
    assert_contains(capacity_evaluate(&m5_large, "[7, 8][0]", &result), "though nodeadm may");
    assert_contains(capacity_evaluate(&m5_large, "3 in [3] ? 1 : 2", &result), "though nodeadm");
    assert_contains(capacity_evaluate(&m5_large, "math.least(1, 2)", &result), "nodeadm's CEL has");
}

TEST(sums_of_products_agree_with_c) {
    for (int round = 0; round < 500; round++) {
        int a = (int)random_below(50), b = (int)random_below(50), c = (int)random_below(50) + 1,
            d = (int)random_below(50) + 1;
        int64_t result;
        assert_null(capacity_evaluate(
            &m5_large,
            arena_printf(arena, "3000 - %d * %d / %d - (%d - %d) %% %d", a, b, c, a, b, d),
            &result));
        assert_int_equal(result, 3000 - a * b / c - (a - b) % d);
    }
}

RUN_TESTS(CASE(max_pods_and_reservations_follow_the_instance),
          CASE(expressions_give_what_cel_gives), CASE(anything_else_has_a_reason_and_no_result),
          CASE(the_reason_says_whether_nodeadm_would_do_better),
          CASE(sums_of_products_agree_with_c))
