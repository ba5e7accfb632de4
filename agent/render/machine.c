/* Work on the machine that takes other programs. Each file in /run/nodeboot/host is a host task for
 * nodeboot-host.service, which is only started when one appears, changes or goes. */

#include "parts.h"

#define HOST_TASKS "/run/nodeboot/host/"

static void add_task(Renderer *renderer, const char *name, const Buffer *text,
                     unsigned more_actions) {
    if (text->size)
        render_add(renderer, arena_printf(renderer->arena, HOST_TASKS "%s", name),
                   buffer_text(text), MODE_PUBLIC, ACTION_PREPARE_HOST | more_actions);
}

static void add_line_task(Renderer *renderer, const char *name, const char *line) {
    Buffer out = {renderer->arena};
    if (line)
        buffer_printf(&out, "%s\n", line);
    add_task(renderer, name, &out, 0);
}

static const char *words_of(Arena *arena, const Doc *list) {
    Strings words = doc_strings(arena, list);
    return strings_join(arena, &words, " ");
}

static void render_kernel(Renderer *renderer) {
    Arena *arena = renderer->arena;
    Buffer sysctls = {arena}, loaded = {arena}, blocked = {arena};
    DOC_EACH (sysctl, spec_get(renderer->spec, SETTING_SYSCTLS))
        buffer_printf(&sysctls, "%s = %s\n", sysctl->key, sysctl->value->text);
    DOC_EACH (module, spec_get(renderer->spec, SETTING_MODULES)) {
        if (!doc_bool(doc_get(module->value, "allowed"), false))
            buffer_printf(&blocked, "install %s /bin/true\n", module->key);
        else if (doc_bool(doc_get(module->value, "autoload"), false))
            buffer_printf(&loaded, "%s\n", module->key);
    }
    add_task(renderer, "sysctls", &sysctls, 0);
    add_task(renderer, "modules", &loaded, 0);
    if (blocked.size)
        render_add(renderer, "/etc/modprobe.d/nodeboot.conf", buffer_text(&blocked), MODE_PUBLIC,
                   0);

    const Doc *bpf = spec_get(renderer->spec, SETTING_MOUNT_BPF);
    if (doc_bool(bpf, false) && !renderer->spec->facts->bpf_mount)
        add_line_task(renderer, "bpf",
                      origin_is_built_in(bpf->origin) ? "if-possible" : "required");
}

/* Each line is a file in /sys and its value. kubelet only counts the pools when it starts. */
static void render_huge_pages(Renderer *renderer) {
    const Doc *policy = spec_get(renderer->spec, SETTING_HUGE_PAGE_POLICY);
    Buffer optional = {renderer->arena}, essential = {renderer->arena};
    Buffer *out = doc_bool(doc_get(policy, "essential"), false) ? &essential : &optional;
    DOC_EACH (pool, spec_get(renderer->spec, SETTING_HUGE_PAGES)) {
        DOC_EACH (node, pool->value) {
            bool is_all = text_equal(node->key, "all");
            buffer_printf(out, "%s%s/hugepages/hugepages-%s/nr_hugepages %s\n",
                          is_all ? "kernel/mm" : "devices/system/node/node",
                          is_all ? "" : node->key, pool->key, node->value->text);
        }
    }

    /* With one of the two given, the other gets the default of Bottlerocket's corndog. */
    const char *enabled = doc_text_at(policy, "transparent"),
               *defrag = doc_text_at(policy, "defrag");
    const char *usual = text_equal(enabled, "never") ? "never" : "madvise";
    if (*enabled || *defrag)
        buffer_printf(&optional,
                      "kernel/mm/transparent_hugepage/enabled %s\n"
                      "kernel/mm/transparent_hugepage/defrag %s\n",
                      *enabled ? enabled : usual, *defrag ? defrag : usual);
    add_task(renderer, "essential_huge_pages", &essential, ACTION_RESTART_KUBELET);
    add_task(renderer, "huge_pages", &optional, ACTION_RESTART_KUBELET);
}

/* As chrony has them. A named server has options of its own, and is no pool unless it says so. */
static void render_time_servers(Renderer *renderer) {
    const Doc *ntp = spec_get(renderer->spec, SETTING_NTP);
    Buffer out = {renderer->arena};
    DOC_EACH (server, doc_get(ntp, "servers")) {
        const Doc *options = doc_get(server->key ? server->value : ntp, "options");
        bool is_pool = !server->key || text_equal(doc_text_at(server->value, "directive"), "pool");
        buffer_printf(&out, "%s %s %s\n", is_pool ? "pool" : "server",
                      server->key ? doc_text_at(server->value, "address") : server->value->text,
                      options ? words_of(renderer->arena, options) : "iburst");
    }
    add_task(renderer, "ntp", &out, 0);
}

static void render_network(Renderer *renderer) {
    Arena *arena = renderer->arena;
    const Spec *spec = renderer->spec;
    Buffer hosts = {arena};

    DOC_EACH (entry, spec_get(spec, SETTING_HOSTS))
        buffer_printf(&hosts, "%s\t%s\n", entry->key, words_of(arena, entry->value));
    add_task(renderer, "hosts", &hosts, 0);
    add_line_task(renderer, "hostname", spec_text(spec, SETTING_HOSTNAME));
    const Doc *cache = spec_get(spec, SETTING_DNS_CACHE);
    if (doc_bool(doc_get(cache, "enabled"), false))
        add_line_task(renderer, "dns", doc_text_at(cache, "address"));
    if (spec_is_on(spec, SETTING_OUTPOST))
        add_line_task(renderer, "outpost", spec_endpoint_host(arena, spec));

    Buffer trust = {arena};
    buffer_add(&trust, spec_trusted_certificates(arena, spec));
    add_task(renderer, "trust", &trust, ACTIONS_RESTART_PROGRAMS);
}

static void render_disks(Renderer *renderer) {
    Arena *arena = renderer->arena;
    const Doc *disks = spec_get(renderer->spec, SETTING_LOCAL_DISKS);
    const char *directory = spec_local_disks_directory(renderer->spec);
    if (directory)
        add_line_task(renderer, "disks",
                      arena_printf(arena, "%s %s %s", doc_text_at(disks, "strategy"), directory,
                                   words_of(arena, doc_get(disks, "unbound"))));

    Buffer volumes = {arena};
    DOC_EACH (volume, spec_get(renderer->spec, SETTING_VOLUMES)) {
        const char *type = doc_text_at(volume->value, "fsType");
        buffer_printf(&volumes, "%s %s %s\n", doc_text_at(volume->value, "device"),
                      *type ? type : "xfs", words_of(arena, doc_get(volume->value, "targets")));
    }
    add_task(renderer, "volumes", &volumes, 0);
}

/* The user, and then a key on each line. */
static void render_ssh_keys(Renderer *renderer) {
    const Doc *keys = spec_get(renderer->spec, SETTING_SSH_KEYS);
    Buffer out = {renderer->arena};
    if (keys)
        buffer_printf(&out, "%s\n", doc_text_at(keys, "user"));
    DOC_EACH (key, doc_get(keys, "keys"))
        buffer_printf(&out, "%s\n", text_trim(renderer->arena, key->value->text));
    add_task(renderer, "ssh_keys", &out, 0);
}

void render_machine(Renderer *renderer) {
    render_kernel(renderer);
    render_huge_pages(renderer);
    render_time_servers(renderer);
    render_network(renderer);
    render_disks(renderer);
    render_ssh_keys(renderer);
    if (spec_text(renderer->spec, SETTING_MOTD))
        render_add(renderer, "/run/motd.d/nodeboot",
                   arena_printf(renderer->arena, "%s\n", spec_text(renderer->spec, SETTING_MOTD)),
                   MODE_PUBLIC, 0);
}
