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
                      .cluster = arena_strdup(arena, spec_token_cluster(spec)),
                      .region = arena_strdup(arena, spec_text(spec, SETTING_REGION)),
                      .is_elsewhere = !config->cloud};
}
