/* Everything loses the node's known secrets. Logs and files also lose whatever looks like one.
 * Nothing is taken whose every line could be a secret: the user data, the state record, keys, and
 * what scripts have printed. */

#include "bundle_contents.h"

#include <errno.h>

#include "capture.h"
#include "load_question.h"
#include "nodeboot/base/clock.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/daemon/daemon.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/doc/secrets.h"
#include "nodeboot/doc/toml.h"
#include "nodeboot/offline/explain.h"
#include "systemd_question.h"

typedef struct {
    Arena *arena;
    const Invocation *invocation;
    const LoadOptions *options;
    const Config *config; /* that the node runs on, or NULL */
    Strings secrets, left_out;
    FileSet *files;
} Collection;

static void add(Collection *collection, const char *path, const char *text) {
    VECTOR_PUSH(collection->arena, &collection->files->files, {path, bytes_of(text), MODE_SECRET});
}

static void leave_out(Collection *collection, const char *what, const char *why) {
    VECTOR_PUSH(collection->arena, &collection->left_out,
                arena_printf(collection->arena, "  %s: %s\n", what, why));
}

static const char *redacted_lines(const Collection *collection, Bytes text) {
    Buffer out = {collection->arena};
    for (Bytes line; bytes_take_line(&text, &line);) {
        SCOPED_ARENA Arena *scratch = arena_new();
        buffer_printf(&out, "%s\n", redact_output(scratch, line, &collection->secrets));
    }
    return buffer_text(&out);
}

static bool learn_secrets(Collection *collection, const Config *config) {
    return !config ||
           plan_learn_secrets(collection->arena, config->plan ? &config->plan->spec : NULL,
                              &config->record.inputs, &collection->secrets);
}

/* The logs may hold secrets of the inputs that the node runs on, and of newer ones that it refuses.
 */
static int read_node(Collection *collection, Error *error) {
    Arena *arena = collection->arena;
    const LoadOptions *options = collection->options;
    LoadRequest request = {options, ARENA_NEW(arena, LoadCache), .scripts_have_ended = true};
    LoadOutcome latest;
    KubeletLook look = {0};
    Loop *loop = NULL;
    int result = loop_new(arena, &loop, error);
    if (result < 0)
        return result;
    if (options->manages_units && take_daemons_environment(loop, error) < 0)
        leave_out(collection, "the daemon's environment", error->message);
    if ((result = ask_for_config(loop, arena, &request, &latest, error)) < 0)
        return result;
    const Plan *plan = latest.config->plan;
    if (plan && plan->hold == HOLD_OBSERVING &&
        ask_for_look(loop, arena, latest.config, 0, &look, error) >= 0)
        collection->config = look.config;
    else
        collection->config = config_from_record(arena, &request, NULL);

    if (!learn_secrets(collection, latest.config) || !learn_secrets(collection, collection->config))
        return error_set(error, E2BIG, "cannot list the secrets of this node's inputs");
    return 0;
}

static void add_command(Collection *collection, const char *path, const char *const *words,
                        bool is_ours) {
    Bytes output = {0};
    Error error;
    int status = capture_output(collection->arena, words, true, &output, &error);
    if (status < 0)
        leave_out(collection, path + 1, error.message);
    else if (status >= (is_ours ? EXIT_USAGE : 1))
        leave_out(collection, path + 1,
                  text_trim(collection->arena, redacted_lines(collection, output)));
    else
        add(collection, path,
            is_ours ? redact_known(collection->arena, output.data, &collection->secrets)
                    : redacted_lines(collection, output));
}

static void add_own_command(Collection *collection, const char *path, const char *const *words,
                            const char *const *options) {
    Arena *arena = collection->arena;
    Strings all = strings_of(arena, STRINGS("/proc/self/exe"));
    for (; *words; words++)
        VECTOR_PUSH(arena, &all, *words);
    for (; *options; options += 2) {
        if (options[1])
            VECTOR_PUSH(arena, &all, arena_printf(arena, "%s=%s", *options, options[1]));
    }
    VECTOR_PUSH(arena, &all, NULL);
    add_command(collection, path, all.items, true);
}

static void add_state(Collection *collection) {
    Arena *arena = collection->arena;
    const char *const *given = collection->invocation->options, *root = collection->options->root;
    const char *socket =
        given[OPTION_SOCKET] ? given[OPTION_SOCKET] : disk_path(arena, root, DEFAULT_SOCKET_PATH);
    add_own_command(collection, "/status.json", STRINGS("status", "--json"),
                    STRINGS("--socket", socket));
    add_own_command(collection, "/doctor.txt", STRINGS("doctor"),
                    STRINGS("--root", given[OPTION_ROOT], "--config", given[OPTION_CONFIG]));

    const char *text =
        collection->config ? explain_spec(arena, &collection->config->plan->spec) : NULL;
    if (text)
        add(collection, "/explain.txt", redact_known(arena, text, &collection->secrets));
    else
        leave_out(collection, "explain.txt",
                  collection->config ? "the settings are too many to list"
                                     : "the node has no settings");
}

static void add_logs(Collection *collection) {
    static const char *const units[] = {"nodeboot", "nodeboot-host", "containerd", "kubelet"};
    Arena *arena = collection->arena;
    if (!collection->options->manages_units) {
        leave_out(collection, "logs", "--root is given, or systemd is not running");
        return;
    }
    ARRAY_EACH (unit, units)
        add_command(collection, arena_printf(arena, "/logs/%s.log", *unit),
                    STRINGS("journalctl", "--no-pager", "--output=short-iso-precise",
                            "--lines=5000", "--unit", *unit),
                    false);
    leave_out(collection, "the scripts' output",
              "it can hold any secret; read it in /var/log/cloud-init-output.log, or with "
              "'journalctl -u nodeboot-scripts'");
}

/* In these a secret is one value among many, which its reader marks. NULL for any other file. */
static const char *without_marked_values(Arena *arena, const char *path, Bytes content) {
    bool is_toml = text_equal(path, PATH_CONTAINERD_CONFIG);
    if (!is_toml && !text_after(path, "/etc/kubernetes/kubelet/") &&
        !text_equal(path, PATH_RUNTIME_SPEC))
        return NULL;
    const Source *source = source_new(arena, path, content);
    Doc *doc = is_toml ? toml_read(&(Findings){arena}, source, TOML_STRICT)
                       : json_read(&(Findings){arena}, source);
    if (!doc_is(doc, DOC_MAP))
        return NULL;
    doc = doc_without_secrets(arena, doc, false);
    return is_toml ? toml_write(arena, doc) : json_write(arena, doc, JSON_INDENTED);
}

static void add_generated_file(Collection *collection, const char *path) {
    Arena *arena = collection->arena;
    const char *root = collection->options->root, *text;
    Bytes content = {0};
    Error error;
    if (disk_read(arena, root, path, LIMIT_INPUT_BYTES, &content, &error) < 0)
        leave_out(collection, path, error.message);
    else if ((text = without_marked_values(arena, path, content)))
        add(collection, arena_printf(arena, "/files%s", path),
            redact_known(arena, text, &collection->secrets));
    else if (disk_has_mode(root, &(File){path, .mode = MODE_PUBLIC}) &&
             !doc_get(spec_get(&collection->config->plan->spec, SETTING_FILES), path))
        add(collection, arena_printf(arena, "/files%s", path), redacted_lines(collection, content));
    else
        leave_out(collection, path, "it may hold secrets");
}

int bundle_collect(const Invocation *invocation, const char *root, FileSet *files, Error *error) {
    Arena *arena = invocation->arena;
    LoadOptions *options = ARENA_NEW(arena, LoadOptions);
    *options = load_options_new(arena, root);
    options->config_path = invocation->options[OPTION_CONFIG];
    Collection collection = {
        .arena = arena, .invocation = invocation, .options = options, .files = files};
    int result = read_node(&collection, error);
    if (result < 0)
        return result;
    add_state(&collection);
    add_logs(&collection);
    if (collection.config && collection.config->plan->spec.is_observed)
        add_own_command(
            &collection, "/diff.txt", STRINGS("diff"),
            STRINGS("--root", invocation->options[OPTION_ROOT], "--config", options->config_path));
    for (size_t i = 0; collection.config && i < collection.config->record.files.count; i++)
        add_generated_file(&collection, collection.config->record.files.items[i].path);

    add(&collection, "/README.txt",
        arena_printf(arena,
                     "Made by nodeboot " NODEBOOT_VERSION " at %s.\n\n"
                     "Secrets are replaced by " REDACT_HIDDEN
                     " or by stars. Names, addresses and account IDs are not.\n"
                     "One that nodeboot does not know, and that does not look like one, may remain "
                     "in a log.\n\n"
                     "Left out:\n  the user data and the state record: they hold secrets\n%s",
                     timestamp_format(arena, now_realtime_usec()),
                     redact_known(arena, strings_join(arena, &collection.left_out, ""),
                                  &collection.secrets)));
    return 0;
}
