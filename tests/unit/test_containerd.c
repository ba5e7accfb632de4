/* containerd's config for each of its versions, and SOCI's. */

#include "nodeboot/doc/toml.h"
#include "support.h"

#define OLD "io.containerd.grpc.v1.cri"
#define IMAGES "io.containerd.cri.v1.images"
#define RUNTIME "io.containerd.cri.v1.runtime"
#define TRANSFER "io.containerd.transfer.v1.local"
#define SERVER "io.containerd.server.v1.grpc"
#define TABLE(name) "[plugins.\"" name "\"]\n"
#define KEEP "discard_unpacked_layers = false\n"
#define ONE_DIRECTORY "'/etc/containerd/certs.d'"
#define SOCI_TUNING                                                                                \
    "[settings.container-runtime]\nsnapshotter = 'soci'\n"                                         \
    "[settings.container-runtime-plugins.soci-snapshotter.parallel-pull-unpack]\n"

static const char *in_node_config(const char *toml) {
    return node_config(arena_printf(arena, "containerd:\n    config: |\n      %s\n",
                                    text_replace(arena, toml, "\n", "\n      ")));
}

static const char *as_whole_file(const char *toml) {
    return arena_printf(arena,
                        "#!/bin/bash\ncat >/etc/a.toml <<'E'\n%s\nE\n" BOOTSTRAP
                        "--containerd-config-file /etc/a.toml",
                        toml);
}

/* NULL if the user data is refused. */
static Doc *file_for(const char *version, const char *user_data, const char *path) {
    Facts facts = facts_example(arena);
    facts.containerd_version = version;
    const Plan *plan = plan_for(user_data, &facts);
    return plan->is_complete ? toml_read(findings, source_of(file_of(plan, path)), TOML_STRICT)
                             : NULL;
}

static Doc *config_for(const char *version, const char *user_data) {
    return file_for(version, user_data, PATH_CONTAINERD_CONFIG);
}

static const char *value_of(const Doc *config, const char *plugin, const char *path) {
    assert_non_null(config);
    const Doc *value = doc_at(plugin ? doc_get(doc_get(config, "plugins"), plugin) : config, path);
    return value ? compact(value) : "absent";
}

TEST(a_version_is_kept_if_containerd_reads_it) {
    static const char *const rows[][4] = {
        {"2.3.4", "", "3", ""},
        {"2.3.4", "version = 4", "4", ""},
        {"2.3.4", "version = 4\n" TABLE(OLD) "stream_server_port = '1'", "4", ""},
        {"2.3.4", "version = 4\n" TABLE(OLD) "enable_cdi = true", "2", "need version = 2"},
        {"2.3.4", "version = 4\n[metrics]\naddress = ':1'", "4", "io.containerd.server.v1.metrics"},
        {"2.3.4", "version = 5", "4", "need version = 4"},
        {"3.0.0", "version = 5", "5", "is passed on"},
        {"2.2.7", "version = 4", "3", "need version = 3"},
        {"2.2.7", TABLE(SERVER) "gid = 1", "3", "belongs to containerd 2.3"},
        {"1.7.27", "version = 4", "2", "need version = 2"},
        {"2.3.4", "version = 4\nplugins = [1]", "4", ""},
        {"2.3.4", "version = 4\nplugins.'" OLD "' = [1]", "2", ""},
    };
    ARRAY_EACH (row, rows) {
        assert_string_equal(
            value_of(config_for((*row)[0], in_node_config((*row)[1])), NULL, "version"), (*row)[2]);
        assert_contains(all_findings(findings), (*row)[3]);
    }
    const Doc *config = config_for("2.3.4", in_node_config("version = 4"));
    assert_null(strstr(all_findings(findings), "version"));
    assert_string_equal(value_of(config, NULL, "grpc"), "absent");
    assert_string_equal(value_of(config, SERVER, "address"), "'/run/containerd/containerd.sock'");

    assert_non_null(config_for("2.3.4", as_whole_file("version = 4")));
    assert_null(config_for("2.2.7", as_whole_file("version = 4")));
    assert_contains(all_findings(findings), "containerd 2.2.7 exits on a config of version 4");
}

TEST(containerd_never_gets_both_keys_for_the_cnis_programs) {
    for (const char *const *table = STRINGS(RUNTIME, OLD); *table; table++) {
        const char *toml = arena_printf(arena, TABLE("%s") "cni.bin_dirs = ['/a', '/b']\n", *table);
        assert_string_equal(value_of(config_for("2.1.4", in_node_config(toml)), *table, "cni"),
                            "{'conf_dir':'/etc/cni/net.d','bin_dirs':['/a','/b']}");
        assert_string_equal(
            value_of(config_for("2.0.5", in_node_config(toml)), *table, "cni.bin_dir"),
            "'/opt/cni/bin'");
        assert_contains(all_findings(findings), "cni.bin_dirs needs containerd 2.1");
        assert_null(
            config_for("2.1.4", in_node_config(arena_printf(arena, "%scni.bin_dir = '/c'", toml))));
    }
}

TEST(mirrors_are_read_whichever_way_containerd_pulls) {
    const char *two = "'/etc/containerd/certs.d:/etc/docker/certs.d'";
    /* The version, the user data, and then use_local_image_pull and config_path. */
    const char *const rows[][4] = {
        {"2.1.4", in_node_config(""), "absent", two},
        {"2.0.5", in_node_config(TABLE(IMAGES) KEEP), "absent", two},
        {"2.1.4", in_node_config(TABLE(IMAGES) KEEP), "true", two},
        {"2.3.4", in_node_config(TABLE(OLD) "containerd." KEEP), "true", "absent"},
        {"2.1.4", in_node_config(TABLE(IMAGES) KEEP "registry.config_path = '/a'"), "absent",
         "'/a'"},
        {"2.1.4", in_node_config(TABLE(IMAGES) "use_local_image_pull = false"), "false",
         ONE_DIRECTORY},
        {"2.1.4", in_node_config(TABLE(IMAGES) KEEP TABLE(TRANSFER) "max_concurrent_downloads = 9"),
         "absent", ONE_DIRECTORY},
        {"2.1.4", as_whole_file("version = 3\n" TABLE(IMAGES) "registry.config_path = '/a:/b'"),
         "true", "'/a:/b'"},
        {"2.1.4", bottlerocket(""), "absent", ONE_DIRECTORY},
    };
    ARRAY_EACH (row, rows) {
        const Doc *config = config_for((*row)[0], (*row)[1]);
        assert_string_equal(value_of(config, IMAGES, "use_local_image_pull"), (*row)[2]);
        assert_string_equal(value_of(config, IMAGES, "registry.config_path"), (*row)[3]);
    }
    config_for("2.1.4",
               in_node_config(
                   TABLE(IMAGES) "use_local_image_pull = false\nregistry.config_path = '/a:/b'"));
    assert_contains(all_findings(findings), "finds no mirror");
}

TEST(our_defaults_never_turn_an_image_verifier_off) {
    const char *verifier = TABLE("io.containerd.image-verifier.v1.bindir") "bin_dir = '/a'\n";
    assert_string_equal(
        compact(doc_get(doc_get(config_for("2.1.4", in_node_config(verifier)), "plugins"), IMAGES)),
        "{'registry':{'config_path':" ONE_DIRECTORY "}}");
    config_for("2.1.4", in_node_config(arena_printf(
                            arena, "%s" TABLE(IMAGES) "discard_unpacked_layers = true", verifier)));
    assert_contains(all_findings(findings), "which discard_unpacked_layers turns off");
}

TEST(bottlerockets_concurrent_unpacks_reach_the_transfer_service) {
    const char *data =
        bottlerocket("[settings.container-runtime]\nmax-concurrent-unpacks = 4\n"
                     "max-concurrent-downloads = 9\nconcurrent-download-chunk-size = '1kib'\n");
    const Doc *config = config_for("2.2.0", data);
    assert_string_equal(compact(doc_get(doc_get(config, "plugins"), TRANSFER)),
                        "{'max_concurrent_unpacks':4,'max_concurrent_downloads':9,"
                        "'concurrent_layer_fetch_buffer':1024}");
    assert_string_equal(value_of(config, IMAGES, "max_concurrent_downloads"), "absent");
    assert_string_equal(value_of(config, IMAGES, "discard_unpacked_layers"), "absent");

    assert_string_equal(value_of(config_for("2.1.4", data), IMAGES, "max_concurrent_downloads"),
                        "9");
    assert_contains(all_findings(findings), "max_concurrent_unpacks needs containerd 2.2");
    config = config_for("2.2.0", arena_printf(arena,
                                              "%s\n[[settings.container-registry.credentials]]\n"
                                              "registry = 'a'\npassword = 'b'",
                                              data));
    assert_string_equal(value_of(config, IMAGES, "max_concurrent_downloads"), "9");
    assert_contains(all_findings(findings), "which registry.configs turns off");
}

TEST(soci_is_tuned_within_its_own_rules) {
    static const char *const rows[][3] = {
        {"", "max_concurrent_downloads_per_image", "3"},
        {"max-concurrent-unpacks-per-image = 4", "max_concurrent_unpacks_per_image", "4"},
        {"max-concurrent-downloads = 2", "max_concurrent_downloads_per_image", "2"},
        {"concurrent-download-chunk-size = '3MiB'", "concurrent_download_chunk_size", "'3mb'"},
        {"concurrent-download-chunk-size = 1_024", "concurrent_download_chunk_size", "'1024'"},
        {"concurrent-download-chunk-size = 'unlimited'", "concurrent_download_chunk_size", "''"},
        {"concurrent-download-chunk-size = 'mb'"},
        {"max-concurrent-unpacks = 2\nmax-concurrent-unpacks-per-image = 3"},
    };
    ARRAY_EACH (row, rows) {
        const Doc *config =
            file_for("2.1.4", bottlerocket(arena_printf(arena, SOCI_TUNING "%s", (*row)[0])),
                     "/etc/soci-snapshotter-grpc/config.toml");
        if ((*row)[1])
            assert_string_equal(
                value_of(doc_at(config, "pull_modes.parallel_pull_unpack"), NULL, (*row)[1]),
                (*row)[2]);
        else
            assert_null(config);
    }
    plan_of(bottlerocket(
        text_replace(arena, SOCI_TUNING "max-concurrent-unpacks = 2", "'soci'", "'overlayfs'")));
    assert_contains(all_findings(findings), "SOCI is off, so its tuning has no effect");
}

RUN_TESTS(CASE(a_version_is_kept_if_containerd_reads_it),
          CASE(containerd_never_gets_both_keys_for_the_cnis_programs),
          CASE(mirrors_are_read_whichever_way_containerd_pulls),
          CASE(our_defaults_never_turn_an_image_verifier_off),
          CASE(bottlerockets_concurrent_unpacks_reach_the_transfer_service),
          CASE(soci_is_tuned_within_its_own_rules))
