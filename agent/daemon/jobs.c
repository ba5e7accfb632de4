#include <stdlib.h>

#include "nodeboot/doc/json.h"
#include "state.h"

CloudJob daemon_job(const Daemon *daemon, const Config *config, Arena *arena, const char *service) {
    const Spec *spec = &config->plan->spec;
    /* By way of text, so that the job shares nothing with a config that a reload may free. */
    const char *variables =
        json_write(arena, spec_environment(arena, spec, service), JSON_ONE_LINE);
    return (CloudJob){daemon->loop,
                      arena,
                      arena,
                      arena_strdup(arena, config->metadata_endpoint),
                      json_parse(arena, bytes_of(variables)),
                      spec_trusted_certificates(arena, spec),
                      .cluster = arena_strdup(arena, spec->auth.token_cluster),
                      .region = arena_strdup(arena, spec_text(spec, SETTING_REGION)),
                      .is_elsewhere = config->cloud != &cloud_aws};
}

void take_daemons_environment(Arena *arena, Systemd *systemd) {
    Strings variables = systemd_read_environment(systemd, arena, "nodeboot.service");
    for (const char *const *name = PROXY_VARIABLES; *name; name++)
        unsetenv(*name);
    unsetenv("AWS_ACCESS_KEY_ID");
    VECTOR_EACH (variable, &variables) {
        const char *name, *value = text_cut(arena, *variable, '=', &name);
        setenv(name, value ? value : "", true);
    }
}
