/* The pace of reports, and what another program's line loses before it is quoted. */

#include "nodeboot/base/redact.h"
#include "nodeboot/report/pace.h"
#include "support.h"

#define HOUR_USEC (3600 * USEC_PER_SEC)

/* In the first hour, for a node that always has news. */
static unsigned count_attempts(bool do_they_work, uint64_t retry_after_usec) {
    Pace pace = {0};
    unsigned count = 0;
    for (uint64_t now = USEC_PER_SEC; (now += pace_next_usec(&pace, false, now)) < HOUR_USEC;
         count++) {
        pace_begin_attempt(&pace, now);
        pace_end_attempt(&pace, do_they_work, retry_after_usec, now);
    }
    return count;
}

TEST(the_cap_holds_for_a_node_that_flaps_and_for_a_receiver_that_fails) {
    assert_int_equal(count_attempts(true, 0), 10 + 11);
    assert_in_range(count_attempts(false, 0), 15, 10 + 11);
    assert_int_equal(count_attempts(false, 24 * HOUR_USEC), 4);
}

TEST(a_problem_goes_out_within_five_seconds_and_asking_again_does_not_put_it_off) {
    Pace pace = {0};
    uint64_t wait_usec = pace_next_usec(&pace, true, HOUR_USEC);
    assert_in_range(wait_usec, 8 * USEC_PER_SEC, 13 * USEC_PER_SEC);
    wait_usec = pace_next_usec(&pace, false, HOUR_USEC);
    assert_in_range(wait_usec, 0, 5 * USEC_PER_SEC);
    assert_int_equal(pace_next_usec(&pace, false, HOUR_USEC + wait_usec), 0);
}

TEST(a_line_loses_known_secrets_and_what_looks_like_one) {
    static const char script[] =
        "#!/bin/sh\nexport DB_PASSWORD='two words'; KEEP=visible\n"
        "A_TOKEN=first-one B_TOKEN=second-one curl https://me:in-a-url@host\n"
        "login --password from-a-flag\n";
    static const char *const cases[][2] = {
        {"two words, first-one, second-one, in-a-url, from-a-flag: visible",
         "(hidden), (hidden), (hidden), (hidden), (hidden): visible"},
        {"12:00:01 pull me:pw@registry failed", "12:00:01 pull *****@registry failed"},
        {"got eyJhbGciOiJ.SUzI-1NiIs back", "got ********************** back"},
        {"bad key AKIA0123456789ABCDEF", "bad key ********************"},
        {"cannot open /var/lib/kubelet/cpu_manager_state\033[2J",
         "cannot open /var/lib/kubelet/cpu_manager_state?[2J"},
    };
    Strings secrets = {0};
    redact_learn_text(arena, &secrets, bytes_of(script));
    ARRAY_EACH (row, cases)
        assert_string_equal(redact_evidence(arena, (*row)[0], &secrets), (*row)[1]);
    assert_null(redact_evidence(arena, "anything", NULL));
    assert_int_equal(strlen(redact_evidence(arena, arena_printf(arena, "a%9999s", "b"), &secrets)),
                     363);
}

RUN_TESTS(CASE(the_cap_holds_for_a_node_that_flaps_and_for_a_receiver_that_fails),
          CASE(a_problem_goes_out_within_five_seconds_and_asking_again_does_not_put_it_off),
          CASE(a_line_loses_known_secrets_and_what_looks_like_one))
