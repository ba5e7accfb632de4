#include "nodeboot/base/encoding.h"
#include "nodeboot/userdata/userdata.h"
#include "support.h"

#define MULTIPART "Content-Type: multipart/mixed; boundary=\"B\"\n\n"

/* "type@first line:text|" for each part. */
static const char *opened(const char *data) {
    Parts parts = userdata_open(findings, "input", bytes_of(data));
    Buffer out = {arena};
    VECTOR_EACH (part, &parts)
        buffer_printf(&out, "%s@%u:%s|", part->media_type ? part->media_type : "",
                      part->source->lines_before + 1, part->source->text.data);
    return buffer_text(&out);
}

TEST(mime_is_taken_as_loosely_as_cloud_init_takes_it) {
    static const char *const rows[][2] = {
        {MULTIPART "--B\nContent-Type: a/b\n\nx y\n--B\n\nz!\n--B--\n", "a/b@6:x y\n|@9:z!\n|"},
        {"Content-Type: multipart/mixed; boundary=B\n--B\nContent-Type: a/b\n#!x\n",
         "a/b@4:#!x\n|"},
        {"\n\ncontent-type: Multipart/Mixed;\r\n BOUNDARY=//\r\n\r\n--// \r\nCONTENT-TYPE: "
         "A/B\r\nContent-Type: charset=x\r\n\r\nx!\n--//--",
         "a/b@10:x!\n|"},
        {MULTIPART "--B\nContent-Type: a/b\napiVersion: v\n--B--\n", "a/b@5:apiVersion: v\n|"},
        {MULTIPART "--B\n\nContent-Type: a/b\n\nx!\n--B--\n", "a/b@7:x!\n|"},
        {MULTIPART
         "--B\nContent-Type: multipart/mixed; boundary=BB\n\n--BB\n\nin!\n--BB--\n--B\n\nout!\n",
         "@8:in!\n|@12:out!\n|"},
        {MULTIPART
         "--B\nContent-Transfer-Encoding: base64\n\neCE=\n--B\nContent-Transfer-Encoding: "
         "Quoted-Printable\n\na=3D=\nb!\n",
         "@1:x!\n|@1:a=b!\n|"},
    };
    ARRAY_EACH (row, rows)
        assert_string_equal(opened((*row)[0]), (*row)[1]);
    assert_string_equal(all_findings(findings), "");
}

TEST(what_editors_and_templates_add_comes_off) {
    assert_string_equal(opened("\xEF\xBB\xBF"
                               "a: 1\r\nb: 2\r\n"),
                        "@1:a: 1\nb: 2\n|");
    assert_string_equal(opened("    a:\n\n      b: 2\n"), "@1:a:\n\n  b: 2\n|");
    assert_string_equal(opened("  # note\na:\n  b: 2\n"), "@1:  # note\na:\n  b: 2\n|");
    assert_string_equal(
        opened("  Content-Type: multipart/mixed; boundary=B\n\n  --B\n\n  #!a\npasted\n  --B--\n"),
        "@5:#!a\npasted\n|");
}

TEST(up_to_four_envelopes_come_off_in_any_order) {
    for (int round = 0; round < 200; round++) {
        const char *data = "key: value!\n";
        uint32_t count = random_below(6);
        for (uint32_t i = 0; i < count; i++) {
            data = random_below(2)
                       ? base64_encode(arena, bytes_of(data))
                       : arena_printf(arena,
                                      "Content-Type: multipart/mixed; "
                                      "boundary=%u!\n\n--%u!\nContent-Type: a/b\n\n%s\n--%u!--\n",
                                      i, i, data, i);
        }
        if (count <= 4)
            assert_contains(opened(data), ":key: value!\n");
        else
            assert_string_equal(opened(data), "");
    }
    assert_contains(all_findings(findings), "more than 4 envelopes");
}

TEST(broken_mime_names_its_cause) {
    static const char *const rows[][2] = {
        {"Content-Type: multipart/mixed\n\n--B\n",
         "input:1: error: the multipart Content-Type names no boundary"},
        {MULTIPART "--C\n\nx!\n",
         "input:1: error: no line starts a MIME part with the boundary '--B'"},
        {MULTIPART "--B\n\nx!\n--B--\n\nlost!\n",
         "input:8: warning: this text is outside every MIME part"},
        {MULTIPART "--B\nContent-Transfer-Encoding: base64\n\nx!\n",
         "input:6: error: the part is declared as base64"},
        {"\x1f\x8b\x08", "the gzip data is damaged"},
    };
    ARRAY_EACH (row, rows) {
        opened((*row)[0]);
        assert_contains(all_findings(findings), (*row)[1]);
    }
}

TEST(too_many_parts_are_refused_by_name) {
    Buffer data = {arena};
    buffer_add(&data, MULTIPART);
    for (int i = 0; i < 300; i++)
        buffer_add(&data, "--B\n\nx!\n");
    opened(buffer_text(&data));
    assert_int_equal(findings_errors(findings), 1);
    assert_contains(all_findings(findings), "more than 256 MIME parts");
}

RUN_TESTS(CASE(mime_is_taken_as_loosely_as_cloud_init_takes_it),
          CASE(what_editors_and_templates_add_comes_off),
          CASE(up_to_four_envelopes_come_off_in_any_order), CASE(broken_mime_names_its_cause),
          CASE(too_many_parts_are_refused_by_name))
