/* The one deadline for the network, and how long a server asks us to wait. */

#include "nodeboot/net/http.h"
#include "nodeboot/net/job.h"
#include "support.h"

TEST(a_job_only_waits_while_the_network_is_missing_and_until_the_deadline) {
    NetworkWait network = {now_monotonic_usec() + NETWORK_WAIT_USEC};
    Job job = {.network = &network};
    assert_false(job_waits_for_network(&(Job){0}, true));
    assert_true(job_waits_for_network(&job, true));
    assert_false(job_waits_for_network(&job, false));
    assert_true(job_waits_for_network(&job, true));

    network.deadline_usec = now_monotonic_usec();
    assert_false(job_waits_for_network(&job, true));
    assert_false(network.is_waiting);
}

TEST(retry_after_is_seconds_or_a_date_to_come) {
    static const struct {
        const char *headers;
        uint64_t seconds;
    } rows[] = {
        {"", 0},
        {"retry-after: 7\r\n", 7},
        {"Retry-After: -7\r\n", 0},
        {"Retry-After: soon\r\n", 0},
        {"Retry-After: 9223372036854775807\r\n", INT32_MAX},
        {"Retry-After: Mon, 11 Apr 2022 22:26:58 GMT\r\n", 0},
        {"Retry-After: Mon, 11 Apr 2022 22:26:58 GMT\r\nDate: Mon, 11 Apr 2022 22:26:50 GMT\r\n",
         8},
    };
    SCOPED_ARENA Arena *scratch = arena_new();
    ARRAY_EACH (row, rows)
        assert_int_equal(
            http_retry_after_usec(scratch, &(HttpReply){.headers = bytes_of(row->headers)}),
            row->seconds * USEC_PER_SEC);
}

RUN_TESTS(CASE(a_job_only_waits_while_the_network_is_missing_and_until_the_deadline),
          CASE(retry_after_is_seconds_or_a_date_to_come))
