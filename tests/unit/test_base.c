#include "nodeboot/base/address.h"
#include "nodeboot/base/clock.h"
#include "nodeboot/base/encoding.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/base/suggest.h"
#include "support.h"

TEST(base64_gives_back_any_bytes) {
    for (int round = 0; round < 500; round++) {
        char data[40];
        Bytes bytes = {data, random_below(sizeof(data))}, decoded;
        for (size_t i = 0; i < bytes.size; i++)
            data[i] = (char)random_below(256);
        assert_true(base64_decode(arena, bytes_of(base64_encode(arena, bytes)), &decoded));
        assert_true(bytes_equal(bytes, decoded));
    }
}

TEST(base64_skips_white_space_and_nothing_else) {
    Bytes decoded;
    assert_true(base64_decode(arena, bytes_of(" aGVs\r\n bG8 "), &decoded));
    assert_string_equal(decoded.data, "hello");
    assert_false(base64_decode(arena, bytes_of("aGVs=bG8"), &decoded));
    assert_false(base64_decode(arena, bytes_of("${ca}"), &decoded));
    assert_false(base64_decode(arena, bytes_of("aGVsb"), &decoded));
}

TEST(utf8_stops_at_the_first_bad_sequence) {
    static const char *const bad[] = {"ab\xC0\x80", "ab\xED\xA0\x80", "ab\xF4\x90\x80\x80",
                                      "ab\xE2\x82", "ab\x80"};
    ARRAY_EACH (text, bad)
        assert_int_equal(bytes_utf8_prefix(bytes_of(*text)), 2);
    assert_true(text_is_plain("é€😀"));
    assert_false(text_is_plain("a\nb"));
}

TEST(the_tenth_address_is_counted_from_the_network) {
    static const char *const rows[][2] = {
        {"10.100.0.0/16", "10.100.0.10"},
        {"10.0.0.128/25", "10.0.0.138"},
        {"10.1.2.3/16", "10.1.0.10"},
        {"fd00::10:0/108", "fd00::10:a"},
    };
    Network network;
    Address address;
    ARRAY_EACH (row, rows) {
        assert_true(network_parse((*row)[0], &network) && network_address(&network, 10, &address));
        assert_string_equal(address_format(arena, &address), (*row)[1]);
    }
    assert_true(network_parse("10.0.0.0/29", &network));
    assert_false(network_address(&network, 10, &address));
    assert_false(network_parse("10.0.0.0/33", &network));
    assert_false(network_parse("10.0.0.0", &network));
}

TEST(durations_are_read_as_go_reads_them) {
    double seconds;
    assert_true(duration_parse("1h2m3.5s500ms", &seconds));
    assert_true(seconds == 3724);
    assert_true(duration_parse("0", &seconds));
    static const char *const bad[] = {"", "30", "1d", "s", "1e3s", "1m 2s", "0x1s"};
    ARRAY_EACH (text, bad)
        assert_false(duration_parse(*text, &seconds));
}

TEST(timestamps_keep_their_microseconds) {
    uint64_t usec;
    assert_true(timestamp_parse("2024-01-02T03:04:05.000123Z", &usec));
    assert_int_equal(usec, 1704164645000123);
    assert_string_equal(timestamp_format(arena, usec), "2024-01-02T03:04:05Z");
    assert_false(timestamp_parse("2024-01-02T03:04:05", &usec));
}

TEST(secrets_are_masked_in_place) {
    static const char *const rows[][2] = {
        {"proxy = \"http://me:pw@host:3128\"", "proxy = \"http://*****@host:3128\""},
        {"bootstrap-token = \"oops", "bootstrap-token = *****"},
        {"x abcdef.0123456789abcdef y", "x abcdef.**************** y"},
        {"export DB_PASSWORD=abc", "export DB_PASSWORD=***"},
        {"a\033[2Jb\xFF", "a?[2Jb?"},
        {"max-pods = 110", "max-pods = 110"},
        {"join my-token --password a", "join my-token --password *"},
        {"environment:\n  default:\n    A: 'b", "    A: **"},
        {"environment:\n  default: {}\nnetwork: b", "network: b"},
        {"[p.environment]\n\nA = b", "A = *"},
        {"[p.environment]\n[q]\nA = b", "A = b"},
    };
    ARRAY_EACH (row, rows)
        assert_string_equal(
            redact_excerpt(arena, (Origin){source_of((*row)[0]), strchr((*row)[0], '\n') ? 3 : 1}),
            (*row)[1]);
}

TEST(a_place_beyond_the_limits_does_not_wrap_around) {
    Origin origin = origin_new(NULL, LIMIT_JSON_BYTES, LIMIT_JSON_BYTES, LIMIT_INPUT_BYTES);
    assert_int_equal(origin.line, ORIGIN_MAX_PLACE);
    assert_int_equal(origin.column, ORIGIN_MAX_PLACE);
    assert_int_equal(origin.width, ORIGIN_MAX_WIDTH);
    assert_false(origin.secret);
}

TEST(a_word_that_ends_in_a_password_is_hidden_however_long_it_is) {
    static const int sizes[] = {1, 2 * ORIGIN_MAX_WIDTH};
    ARRAY_EACH (size, sizes) {
        const char *word = arena_printf(arena, "https://me%0*d:hunter", *size, 0);
        const Source *source = source_of(arena_printf(arena, "%s;2@example.com", word));
        assert_string_equal(redact_fragment(arena, origin_new(source, 1, 1, strlen(word)), word),
                            REDACT_HIDDEN);
    }
}

TEST(only_a_near_name_is_suggested) {
    static const char *const rows[][2] = {
        {"max_pods", "maxPods"}, {"mxaPods", "maxPods"}, {"maxPids", "maxPids2"}, {"flags", NULL}};
    ARRAY_EACH (row, rows) {
        Suggestion suggestion = {(*row)[0]};
        suggestion_offer(&suggestion, "maxPids2");
        suggestion_offer(&suggestion, "maxPods");
        assert_true(text_equal(suggestion.nearest, (*row)[1]));
    }
}

TEST(warnings_cannot_crowd_an_error_out) {
    for (int i = 0; i < 2 * LIMIT_FINDINGS; i++)
        findings_warn(findings, CODE_NO_EFFECT, (Origin){0}, "warning");
    findings_error(findings, CODE_NO_EFFECT, (Origin){0}, "the error");
    assert_int_equal(findings->list.count, LIMIT_FINDINGS + 1);
    assert_string_equal(findings_first_error(findings)->message, "the error");
}

static void append_digit(void *text) {
    char *digits = text;
    digits[0] = digits[-1] ? '2' : '1';
}

TEST(an_arena_releases_last_things_first) {
    char order[4] = {0};
    Arena *inner = arena_new();
    arena_defer(inner, append_digit, &order[2]);
    arena_defer(inner, append_digit, &order[1]);
    arena_free(inner);
    assert_string_equal(order + 1, "12");
}

RUN_TESTS(CASE(base64_gives_back_any_bytes), CASE(base64_skips_white_space_and_nothing_else),
          CASE(utf8_stops_at_the_first_bad_sequence),
          CASE(the_tenth_address_is_counted_from_the_network),
          CASE(durations_are_read_as_go_reads_them), CASE(timestamps_keep_their_microseconds),
          CASE(secrets_are_masked_in_place), CASE(a_place_beyond_the_limits_does_not_wrap_around),
          CASE(a_word_that_ends_in_a_password_is_hidden_however_long_it_is),
          CASE(only_a_near_name_is_suggested), CASE(warnings_cannot_crowd_an_error_out),
          CASE(an_arena_releases_last_things_first))
