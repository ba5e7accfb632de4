/* The order of the probes, and those that stay on the machine. */

#include "probes.h"

#include "nodeboot/base/budget.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/toml.h"
#include "nodeboot/kube/kubelet.h"

#define PATH_VPC_CNI_LOG "/var/log/aws-routed-eni/ipamd.log"

static void (*const probes[])(Probing *probing) = {probe_host,      probe_runtime, probe_kubelet,
                                                   probe_unit_logs, probe_cluster, probe_join_logs};

void probe_next(void *object) {
    Probing *probing = object;
    if (probing->next < COUNT_OF(probes))
        probes[probing->next++](probing);
    else
        probing->done(probing->owner);
}

void diagnose_observe(Loop *loop, Observations *seen, const KubeAccess *access, Callback *done,
                      void *owner) {
    Probing *probing = ARENA_NEW(seen->arena, Probing);
    if (!spec_uses_containerd(seen->spec))
        seen->containerd = (UnitHistory){0};
    *probing = (Probing){seen, loop, *access, .done = done, .owner = owner};
    timer_start(timer_new(loop, seen->arena, probe_next, probing), 0);
}

typedef struct {
    Findings findings;
    const Source *source;
} TomlCheck;

static void check_toml(void *context) {
    TomlCheck *check = context;
    toml_read(&check->findings, check->source, TOML_STRICT);
}

static const char *find_config_flaw(Arena *arena) {
    SCOPED_ARENA Arena *scratch = arena_new();
    Bytes text = {0};
    Error ignored;
    if (disk_read(scratch, "", PATH_CONTAINERD_CONFIG, LIMIT_INPUT_BYTES, &text, &ignored) < 0)
        return NULL;
    TomlCheck check = {{scratch}, source_new(scratch, PATH_CONTAINERD_CONFIG, text)};
    const Finding *first =
        budget_try(check_toml, &check) ? findings_first_error(&check.findings) : NULL;
    return first ? arena_printf(arena, "%s: %s", origin_describe(scratch, first->origin),
                                first->public_message)
                 : NULL;
}

void probe_host(Probing *probing) {
    Observations *seen = probing->seen;
    if (seen->has_units)
        seen->host = host_read_health(seen->arena);
    if (unit_is_down(&seen->containerd.state))
        seen->containerd_config_flaw = find_config_flaw(seen->arena);
    probe_next(probing);
}

/* containerd 2 does not report its pause image, so that comes from its config. */
static const char *pause_image(const Observations *seen) {
    const char *image = doc_text_at(seen->cri_config, "sandboxImage");
    DOC_EACH (plugin, doc_get(spec_get(seen->spec, SETTING_CONTAINERD_CONFIG), "plugins")) {
        image = *image ? image : doc_text_at(plugin->value, "pinned_images.sandbox");
        image = *image ? image : doc_text_at(plugin->value, "sandbox_image");
    }
    return image;
}

static void on_image(void *object, const HttpReply *reply) {
    Observations *seen = ((Probing *)object)->seen;
    if (cri_outcome(seen->arena, reply) == CRI_ANSWERED && !cri_has_image(reply->body))
        seen->missing_pause_image = pause_image(seen);
    probe_next(object);
}

static void on_knocked(void *object, const HttpReply *reply) {
    Observations *seen = ((Probing *)object)->seen;
    seen->cri = cri_outcome(seen->arena, reply);
    probe_next(object);
}

static void on_runtime_status(void *object, const HttpReply *reply) {
    Probing *probing = object;
    Observations *seen = probing->seen;
    seen->cri = cri_outcome(seen->arena, reply);
    seen->cri_config = cri_read_config(seen->arena, reply->body);
    seen->lacks_network = cri_lacks_network(reply->body);
    if (seen->cri == CRI_FAILED)
        cri_knock(probing->loop, seen->arena, spec_runtime_socket(seen->spec), on_knocked, probing);
    else if (seen->cri == CRI_ANSWERED && *pause_image(seen))
        cri_ask_image(probing->loop, seen->arena, spec_runtime_socket(seen->spec),
                      pause_image(seen), on_image, probing);
    else
        probe_next(probing);
}

void probe_runtime(Probing *probing) {
    const Observations *seen = probing->seen;
    if (unit_is_running(&seen->containerd.state))
        cri_ask_status(probing->loop, seen->arena, spec_runtime_socket(seen->spec), true,
                       on_runtime_status, probing);
    else
        probe_next(probing);
}

static void on_ping(void *probing, const HttpReply *reply) {
    ((Probing *)probing)->seen->kubelet_is_silent = reply->fault == FAULT_SILENT;
    probe_next(probing);
}

void probe_kubelet(Probing *probing) {
    Observations *seen = probing->seen;
    seen->has_serving_certificate =
        disk_exists(disk_path(seen->arena, seen->root, kube_certificate_directory(seen->spec)),
                    "/kubelet-server-current.pem");
    seen->kubelet_has_started =
        kubelet_has_started(seen->kubelet.state.started_usec, seen->kubelet.up_usec);
    if (unit_is_running(&seen->kubelet.state))
        kubelet_ping(probing->loop, seen->arena, seen->spec, on_ping, probing);
    else
        probe_next(probing);
}

typedef struct {
    Observations *seen;
    Log log;
} Reading;

static bool on_line(void *object, const char *line) {
    const Reading *reading = object;
    return (reading->seen->clues[reading->log] =
                diagnose_read_line(reading->seen->arena, reading->log, line));
}

/* A program that was killed has had no say in it. */
static void read_last_words(Observations *seen, Log log, Unit unit, const UnitState *state) {
    if (unit_is_down(state) && text_equal(state->result, "exit-code"))
        seen->last_words[log] = redact_evidence(
            seen->arena, program_last_words(seen->arena, unit, state), seen->secrets);
}

/* Logs are only opened for a unit that is down, so a healthy node reads none. */
void probe_unit_logs(Probing *probing) {
    Observations *seen = probing->seen;
    read_last_words(seen, LOG_CONTAINERD, UNIT_CONTAINERD, &seen->containerd.state);
    read_last_words(seen, LOG_KUBELET, UNIT_KUBELET, &seen->kubelet.state);
    if (unit_is_down(&seen->containerd.state))
        journal_read_back(UNIT_CONTAINERD, &seen->containerd.state, on_line,
                          &(Reading){seen, LOG_CONTAINERD});
    if (unit_is_down(&seen->kubelet.state) || seen->missing_pause_image)
        journal_read_back(UNIT_KUBELET, &seen->kubelet.state, on_line,
                          &(Reading){seen, LOG_KUBELET});
    probe_next(probing);
}

void probe_join_logs(Probing *probing) {
    Observations *seen = probing->seen;
    if (seen->has_units && (seen->node_is_absent || seen->lacks_heartbeat))
        journal_read_back(UNIT_KUBELET, &seen->kubelet.state, on_line,
                          &(Reading){seen, LOG_KUBELET});
    if (seen->node && !kube_is_ready(seen->node))
        log_file_read_back(disk_path(seen->arena, seen->root, PATH_VPC_CNI_LOG), on_line,
                           &(Reading){seen, LOG_VPC_CNI});
    probe_next(probing);
}
