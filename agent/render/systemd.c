/* Files that systemd reads: environment drop-ins, the resolver's, and units that the image lacks.
 */

#include <ctype.h>

#include "parts.h"

/* What a unit needs before our drop-in, in units/, can make it ours. */
static const struct {
    const char *name, *text;
} fallback_units[] = {
    {"kubelet.service", "[Unit]\nDescription=Kubernetes kubelet\n"},
    {"containerd.service",
     "[Unit]\nDescription=containerd\n\n[Service]\nType=notify\nExecStart=containerd\n"
     "Delegate=yes\nKillMode=process\nRestart=always\nRestartSec=2\n"
     "TasksMax=infinity\nOOMScoreAdjust=-999\n"},
};

const char *render_quoted(Arena *arena, const char *text) {
    return arena_printf(arena, "\"%s\"",
                        text_replace(arena, text_replace(arena, text, "\\", "\\\\"), "\"", "\\\""));
}

static void add_assignment(Buffer *out, const char *directive, const char *name,
                           const char *value) {
    buffer_printf(out, "%s=\"%s=", directive, name);
    for (; *value; value++) {
        if (*value == '"' || *value == '\\')
            buffer_printf(out, "\\%c", *value);
        else if (*value == '%')
            buffer_add(out, "%%");
        else if (*value == '\n')
            buffer_add(out, "\\n");
        else if (iscntrl((unsigned char)*value))
            buffer_printf(out, "\\x%02x", (unsigned)*value);
        else
            buffer_add_char(out, *value);
    }
    buffer_add(out, "\"\n");
}

static unsigned restarts_for(const char *service) {
    bool is_default = text_equal(service, "default");
    return (is_default || text_equal(service, "containerd") ? ACTION_RESTART_CONTAINERD : 0) |
           (is_default || text_equal(service, "kubelet") ? ACTION_RESTART_KUBELET : 0);
}

/* `ending` follows the variables. */
static void render_environment(Renderer *renderer, const char *service, const char *file,
                               const Doc *variables, const char *ending) {
    Arena *arena = renderer->arena;
    bool is_default = text_equal(service, "default");
    Strings names = doc_keys(arena, variables);
    strings_sort(&names);

    Buffer out = {arena};
    buffer_add(&out, is_default ? "[Manager]\n" : "[Service]\n");
    VECTOR_EACH (name, &names)
        add_assignment(&out, is_default ? "DefaultEnvironment" : "Environment", *name,
                       doc_get(variables, *name)->text);
    buffer_add(&out, ending);
    render_add(renderer,
               is_default
                   ? "/etc/systemd/system.conf.d/environment.conf"
                   : arena_printf(arena, "/etc/systemd/system/%s.service.d/%s", service, file),
               buffer_text(&out), MODE_SECRET, ACTION_RELOAD_SYSTEMD | restarts_for(service));
}

/* systemd shows a unit's Environment= to any user, whatever the drop-in's mode. Of an
 * EnvironmentFile= it shows only the path, so a URL with a password goes there. */
static void render_proxy(Renderer *renderer, const char *service) {
    Arena *arena = renderer->arena;
    const Doc *proxy = spec_proxy(arena, renderer->spec, service);
    if (!proxy)
        return;
    Doc *plain = doc_new_map(arena);
    Buffer logins = {arena};
    DOC_EACH (variable, proxy) {
        const char *url = variable->value->text;
        if (strchr(url, '@'))
            buffer_printf(&logins, "%s=%s\n", variable->key, render_quoted(arena, url));
        else
            doc_set(plain, variable->key, variable->value);
    }
    const char *path =
        arena_printf(arena, "/etc/systemd/system/%s.service.d/nodeboot-proxy.env", service);
    if (logins.size)
        render_add(renderer, path, buffer_text(&logins), MODE_SECRET, restarts_for(service));
    /* This name sorts after environment.conf, whose NO_PROXY it extends. */
    render_environment(renderer, service, "nodeboot-proxy.conf", plain,
                       logins.size ? arena_printf(arena, "EnvironmentFile=%s\n", path) : "");
}

static void render_resolver(Renderer *renderer) {
    Arena *arena = renderer->arena;
    Strings servers = doc_strings(arena, spec_get(renderer->spec, SETTING_NAMESERVERS));
    Strings domains = doc_strings(arena, spec_get(renderer->spec, SETTING_SEARCH_DOMAINS));
    Buffer out = {arena};
    if (servers.count)
        buffer_printf(&out, "DNS=%s\n", strings_join(arena, &servers, " "));
    if (domains.count)
        buffer_printf(&out, "Domains=%s\n", strings_join(arena, &domains, " "));
    if (out.size)
        render_add(renderer, "/run/systemd/resolved.conf.d/40-eks.conf",
                   arena_printf(arena, "[Resolve]\n%s", buffer_text(&out)), MODE_PUBLIC,
                   ACTION_RESTART_RESOLVED);
}

void render_systemd(Renderer *renderer) {
    DOC_EACH (service, spec_get(renderer->spec, SETTING_ENVIRONMENT))
        render_environment(renderer, service->key, "environment.conf", service->value, "");
    render_proxy(renderer, "containerd");
    render_proxy(renderer, "kubelet");
    render_resolver(renderer);

    Strings missing = doc_strings(renderer->arena, renderer->spec->facts->missing_units);
    ARRAY_EACH (unit, fallback_units) {
        if (strings_contain(&missing, unit->name))
            render_add(renderer,
                       arena_printf(renderer->arena, "/run/systemd/system/%s", unit->name),
                       unit->text, MODE_PUBLIC, ACTION_RELOAD_SYSTEMD);
    }
}
