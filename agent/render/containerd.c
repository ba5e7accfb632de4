/* containerd's files: its config, registry mirrors, SOCI, and getting the pause image. */

#include "nodeboot/doc/json.h"
#include "nodeboot/doc/merge.h"
#include "nodeboot/doc/toml.h"
#include "nodeboot/doc/yaml.h"
#include "parts.h"

static const char soci_config[] =
    "debug: false\n"
    "content_store: {type: containerd}\n"
    "cri_keychain: {enable_keychain: true, image_service_path: /run/containerd/containerd.sock}\n"
    "pull_modes:\n"
    "  parallel_pull_unpack:\n"
    "    enable: true\n"
    "    decompress_streams: {gzip: {path: /usr/bin/unpigz, args: [-d, -c]}}\n";

static void add_hosts(Doc *hosts, const DocEntry *mirror) {
    Arena *arena = hosts->arena;
    Strings capabilities = doc_strings(arena, doc_get(mirror->value, "capabilities"));
    capabilities =
        capabilities.count ? capabilities : strings_of(arena, STRINGS("pull", "resolve"));

    DOC_EACH (endpoint, doc_get(mirror->value, "endpoints")) {
        const char *url = endpoint->value->text;
        Doc *host = doc_ensure(hosts, url, DOC_MAP);
        const char *path = strchr(strstr(url, "://") ? strstr(url, "://") + 3 : url, '/');
        host->origin.secret |= endpoint->value->origin.secret;
        doc_set_strings(host, "capabilities", &capabilities);
        /* An endpoint with a path of its own is the API's root, as it was in registry.mirrors. */
        if (path && path[1])
            doc_set_bool(host, "override_path", true);
    }
}

/* containerd reads these for each pull, so it needs no restart. "*" and "_default" both mean every
 * registry, so their endpoints go into one file. */
static void render_mirrors(Renderer *renderer) {
    Arena *arena = renderer->arena;
    Doc *configs = doc_new_map(arena);
    DOC_EACH (mirror, spec_get(renderer->spec, SETTING_REGISTRY_MIRRORS)) {
        Doc *config =
            doc_ensure(configs, text_equal(mirror->key, "*") ? "_default" : mirror->key, DOC_MAP);
        add_hosts(doc_ensure(config, "host", DOC_MAP), mirror);
    }
    DOC_EACH (config, configs) {
        render_add(renderer,
                   arena_printf(arena, "/etc/containerd/certs.d/%s/hosts.toml", config->key),
                   toml_write(arena, config->value), render_mode_for(config->value), 0);
    }
}

static void render_soci(Renderer *renderer) {
    Arena *arena = renderer->arena;
    Doc *config = yaml_built_in(arena, "SOCI", soci_config);
    doc_merge(arena, doc_at(config, "pull_modes.parallel_pull_unpack"),
              spec_get(renderer->spec, SETTING_SOCI_TUNING));
    render_add(renderer, "/etc/soci-snapshotter-grpc/config.toml", toml_write(arena, config),
               MODE_PUBLIC, ACTION_RESTART_CONTAINERD);
    render_add(renderer, "/etc/systemd/system/containerd.service.d/10-soci-snapshotter.conf",
               "[Unit]\nRequires=soci-snapshotter.service\nAfter=soci-snapshotter.service\n",
               MODE_PUBLIC, ACTION_RELOAD_SYSTEMD | ACTION_RESTART_CONTAINERD);
}

/* containerd pulls the pause image without kubelet's credentials, and SOCI needs its own copy. */
static void render_pause_step(Renderer *renderer) {
    const Spec *spec = renderer->spec;
    const char *image = spec_text(spec, SETTING_PAUSE_IMAGE), *arguments = NULL;
    if (image && strstr(image, ".dkr.ecr"))
        arguments = arena_printf(renderer->arena, "pull %s", image);
    else if (spec_is_on(spec, SETTING_SOCI) && spec->facts->pause_image)
        arguments = "import-for-soci";
    if (arguments)
        render_add(renderer, "/etc/systemd/system/kubelet.service.d/pause-image.conf",
                   arena_printf(renderer->arena,
                                "[Service]\nExecStartPre=nodeboot-helper pause-image %s\n",
                                arguments),
                   MODE_PUBLIC, ACTION_RELOAD_SYSTEMD | ACTION_RESTART_KUBELET);
}

void render_containerd(Renderer *renderer) {
    const Spec *spec = renderer->spec;
    const Doc *config = spec_get(spec, SETTING_CONTAINERD_CONFIG),
              *runtime_spec = spec_get(spec, SETTING_RUNTIME_SPEC);
    render_add(renderer, PATH_CONTAINERD_CONFIG, toml_write(renderer->arena, config),
               render_mode_for(config), ACTION_RESTART_CONTAINERD);
    if (runtime_spec)
        render_add(renderer, PATH_RUNTIME_SPEC,
                   json_write(renderer->arena, runtime_spec, JSON_INDENTED),
                   render_mode_for(runtime_spec), ACTION_RESTART_CONTAINERD);
    render_mirrors(renderer);
    if (spec_is_on(spec, SETTING_SOCI))
        render_soci(renderer);
    render_pause_step(renderer);
}
