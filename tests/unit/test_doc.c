#include "nodeboot/doc/json.h"
#include "nodeboot/doc/merge.h"
#include "nodeboot/doc/toml.h"
#include "nodeboot/doc/yaml.h"
#include "support.h"

static Doc *yaml(const char *text) {
    return yaml_read(findings, source_of(text));
}

static Doc *random_doc(unsigned depth, bool only_strings) {
    static const char alphabet[] = "ab1.0 \"'\\#=:-[]{}\n\t%~y";
    uint32_t choice = depth ? random_below(depth > 3 ? 3 : 5) : 4;
    if (choice == 0 && !only_strings)
        return doc_new_int(arena, (int64_t)random_below(2000) - 1000, (Origin){0});
    if (choice == 1 && !only_strings)
        return doc_new_bool(arena, random_below(2), (Origin){0});
    if (choice <= 2)
        return doc_new_string(arena, random_text(alphabet, 6), (Origin){0});

    Doc *doc = doc_new(arena, choice == 3 ? DOC_LIST : DOC_MAP, (Origin){0});
    for (uint32_t count = random_below(5); count; count--) {
        if (choice == 3)
            doc_append(doc, random_doc(depth + 1, only_strings));
        else
            doc_set(doc, random_text(alphabet, 4), random_doc(depth + 1, only_strings));
    }
    return doc;
}

static bool same(const Doc *a, const Doc *b) {
    if (!b || a->kind != b->kind || a->count != b->count || !text_equal(a->text, b->text))
        return false;
    const DocEntry *other = b->first;
    DOC_EACH (entry, a) {
        if (!same(entry->value, entry->key ? doc_get(b, entry->key) : other->value))
            return false;
        other = other->next;
    }
    return true;
}

TEST(each_writer_is_undone_by_its_reader) {
    for (int round = 0; round < 300; round++) {
        const Doc *doc = random_doc(0, false), *strings = random_doc(0, true);
        assert_true(same(doc, toml_read(findings, source_of(toml_write(arena, doc)), TOML_STRICT)));
        assert_true(same(doc, json_parse(arena, bytes_of(json_write(arena, doc, JSON_INDENTED)))));
        assert_true(same(strings, yaml(yaml_write(arena, strings))));
    }
}

TEST(merging_twice_changes_nothing_more) {
    for (int round = 0; round < 300; round++) {
        const Doc *over = random_doc(0, false);
        Doc *once = doc_merge(arena, random_doc(0, false), over);
        assert_true(same(once, doc_merge(arena, doc_copy(arena, once), over)));
    }
}

TEST(maps_merge_lists_replace_and_null_deletes) {
    Doc *doc = doc_merge(arena, yaml("{a: {x: 1, z: 2}, b: [1, 2], c: 3}"),
                         yaml("{a: {z: null, w: 4}, b: [], c: {}}"));
    doc_drop_nulls(doc);
    assert_string_equal(compact(doc), "{'a':{'x':1,'w':4},'b':[],'c':{}}");
}

TEST(a_large_map_finds_what_was_not_removed) {
    Doc *map = doc_new_map(arena);
    for (int i = 0; i < 1000; i++)
        doc_set_int(map, arena_printf(arena, "%d", i), i);
    for (int i = 0; i < 1000; i += 3)
        doc_take(map, arena_printf(arena, "%d", i));
    for (int i = 0; i < 1000; i++)
        assert_int_equal(doc_int(doc_get(map, arena_printf(arena, "%d", i)), -1), i % 3 ? i : -1);
}

TEST(yaml_scalars_are_typed_as_kubernetes_types_them) {
    assert_string_equal(compact(yaml("[yes, n, 010, 0o17, 0x10, 1_000, 1e3, ~, 1:30, 2024-01-01, "
                                     "10%, '1', 1.2.3, 18446744073709551615]")),
                        "[true,false,8,15,16,1000,1000.0,null,'1:30','2024-01-01','10%','1','1.2.3'"
                        ",18446744073709551615]");
    assert_string_equal(doc_get(yaml("v: 1.10"), "v")->text, "1.10");
}

TEST(yaml_merge_keys_give_way_to_the_maps_own) {
    assert_string_equal(compact(doc_get(yaml("a: &a {x: 1, z: 2}\nb: {z: 3, <<: *a}"), "b")),
                        "{'z':3,'x':1}");
}

TEST(yaml_says_what_it_drops) {
    assert_string_equal(compact(yaml("---\n---\na: 1\na: 2\n---\nb: [")), "{'a':2}");
    assert_contains(all_findings(findings),
                    "input:4:1: warning: 'a' is given twice; the one on line 3");
    assert_contains(all_findings(findings), "input:6:1: warning: only the first YAML document");
}

TEST(yaml_limits_are_refused_by_name) {
    Buffer bomb = {arena}, deep = {arena};
    buffer_add(&bomb, "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n");
    for (int i = 1; i < 9; i++) {
        buffer_printf(&bomb, "a%d: &a%d [", i, i);
        for (int j = 0; j < 10; j++)
            buffer_printf(&bomb, "*a%d,", i - 1);
        buffer_add(&bomb, "]\n");
    }
    for (int i = 0; i < 100; i++)
        buffer_add(&deep, "[");
    assert_null(yaml(buffer_text(&bomb)));
    assert_null(yaml(buffer_text(&deep)));
    assert_null(toml_read(findings, source_of(arena_printf(arena, "a = %s", buffer_text(&deep))),
                          TOML_STRICT));
    assert_contains(all_findings(findings), "more than 100000 nodes");
    assert_contains(all_findings(findings),
                    "input:1:65: error: the document is nested more than 64 levels");
    assert_contains(all_findings(findings),
                    "input:1:69: error: the document is nested more than 64 levels");
}

TEST(a_reopened_toml_table_is_only_forgiven_on_request) {
    const Source *source = source_of("[a]\nx = 1\n[b]\n[a]\nz = 2\n");
    assert_null(toml_read(findings, source, TOML_STRICT));
    assert_string_equal(compact(toml_read(findings, source, TOML_FORGIVE_REOPENED)),
                        "{'a':{'x':1,'z':2},'b':{}}");
    assert_contains(all_findings(findings), "input:4:2: warning: [a] was already opened on line 1");
    assert_null(toml_read(findings, source_of("[a]\nx = 1\n[a]\nx = 2\n"), TOML_FORGIVE_REOPENED));
}

TEST(toml_reports_every_bad_line_once) {
    assert_null(toml_read(
        findings, source_of("a = yes\nb = 1\nc/d = 2\ne = [\n 1 2,\n 3]\nb = 3\n"), TOML_STRICT));
    assert_int_equal(findings_errors(findings), 4);
    assert_contains(all_findings(findings), "input:3:1: error: 'c/d' is not a valid TOML key");
    assert_contains(all_findings(findings), "input:7:1: error: 'b' is already defined, on line 2");
}

TEST(json_keeps_unsigned_limits_and_reports_its_line) {
    assert_string_equal(compact(json_parse(arena, bytes_of("[18446744073709551615, -1]"))),
                        "[18446744073709551615,-1]");
    assert_null(json_read(findings, source_of("{\n\"a\": ,}")));
    assert_contains(all_findings(findings), "input:2:6: error");
}

RUN_TESTS(CASE(each_writer_is_undone_by_its_reader), CASE(merging_twice_changes_nothing_more),
          CASE(maps_merge_lists_replace_and_null_deletes),
          CASE(a_large_map_finds_what_was_not_removed),
          CASE(yaml_scalars_are_typed_as_kubernetes_types_them),
          CASE(yaml_merge_keys_give_way_to_the_maps_own), CASE(yaml_says_what_it_drops),
          CASE(yaml_limits_are_refused_by_name),
          CASE(a_reopened_toml_table_is_only_forgiven_on_request),
          CASE(toml_reports_every_bad_line_once),
          CASE(json_keeps_unsigned_limits_and_reports_its_line))
