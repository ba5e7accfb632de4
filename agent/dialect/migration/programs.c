/* The closed list of programs that do the same on AL2 and on AL2023, with or without a running
 * kubelet. Any other program is a loss. */

#include "nodeboot/base/redact.h"
#include "verdict.h"

/* Both systems have these under the same names. */
#define PACKAGES                                                                                   \
    STRINGS("amazon-cloudwatch-agent", "amazon-efs-utils", "amazon-ssm-agent", "bind-utils",       \
            "git", "htop", "ipvsadm", "iscsi-initiator-utils", "jq", "lvm2", "mdadm", "nfs-utils", \
            "nvme-cli", "socat", "tar", "tcpdump", "unzip", "wget")
#define SERVICES                                                                                   \
    STRINGS("amazon-cloudwatch-agent", "amazon-ssm-agent", "chronyd", "iscsid",                    \
            "systemd-modules-load", "systemd-sysctl")
/* A program elsewhere is the user's own, whatever its name. */
#define SYSTEM_DIRECTORIES                                                                         \
    STRINGS("", "/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/opt/aws/bin/", "/etc/eks/")

/* A command as the rules see it. */
typedef struct {
    const Migration *migration;
    const char *program, *what;
    Strings options, operands; /* the words that are known */
    bool is_known;             /* every word is */
} Run;

static Verdict unsure(const Run *run) {
    return verdict_unsure(run->migration, FATE_UNSURE, run->what);
}

static Verdict same_if(const Run *run, bool is_same) {
    return is_same && run->is_known ? (Verdict){FATE_SAME, run->what} : unsure(run);
}

static Verdict needs_lost_file(const Run *run) {
    return (Verdict){FATE_LOST, run->what, "it works on a file that the result does not have"};
}

static const char *last_operand(const Run *run) {
    return run->operands.count ? run->operands.items[run->operands.count - 1] : "";
}

/* The gravest fate among the files that it names, from the operand `first` on. */
static Fate fate_of_operands(const Run *run, size_t first) {
    Fate gravest = run->is_known ? FATE_IDLE : FATE_UNSURE;
    for (size_t i = first; i < run->operands.count; i++) {
        Fate fate = path_fate(run->migration, run->operands.items[i]);
        gravest = fate > gravest ? fate : gravest;
    }
    return gravest;
}

static Verdict judge_idle(UNUSED const Run *run) {
    return (Verdict){FATE_IDLE};
}

static Verdict judge_portable(const Run *run) {
    return same_if(run, fate_of_operands(run, 0) != FATE_LOST);
}

/* Before the call it holds the join back, as it will on the target. */
static Verdict judge_sleep(const Run *run) {
    if (!run->migration->is_after_call)
        return (Verdict){FATE_SAME, run->what};
    return (Verdict){FATE_UNSURE, run->what,
                     "kubelet now only starts once the script has ended, so it may wait in vain"};
}

static Verdict judge_al2_only(const Run *run) {
    return run->migration->target->system == SYSTEM_AL2
               ? unsure(run)
               : verdict_absent(run->migration, FATE_LOST, run->what);
}

static Verdict judge_waiting(const Run *run) {
    return verdict_waits(run->migration, run->what);
}

static Verdict judge_stack_signal(const Run *run) {
    return (Verdict){FATE_UNSURE, run->what,
                     "it now signals before kubelet starts, whether or not the node is set up"};
}

/* A file that has become settings has no mode or owner, and needs no backup or tidying up. */
static Verdict judge_file_command(const Run *run) {
    bool sets_access = TEXT_IN(run->program, "chmod", "chown", "chgrp");
    Fate fate = fate_of_operands(run, sets_access ? 1 : 0);
    if (fate == FATE_UNSURE)
        return unsure(run);
    if (fate != FATE_LOST)
        return (Verdict){
            fate == FATE_IDLE && !text_equal(run->program, "tee") ? FATE_SCRATCH : fate, run->what};

    const char *file = last_operand(run);
    bool tidies_up =
        text_equal(run->program, "rm") && run->operands.count == 1 && text_after(file, "/tmp/");
    bool is_backup = judge_write(run->migration, file).fate == FATE_SETTING;
    return run->is_known && (tidies_up || is_backup || (sets_access && run->operands.count == 2))
               ? (Verdict){FATE_SETTING}
               : needs_lost_file(run);
}

/* An empty directory below /etc only makes room for a file, which is judged by itself. */
static Verdict judge_mkdir(const Run *run) {
    bool makes_room = run->is_known && strings_contain(&run->options, "-p");
    VECTOR_EACH (path, &run->operands)
        makes_room &= text_after(*path, "/etc/") != NULL;
    return makes_room ? (Verdict){FATE_IDLE} : judge_file_command(run);
}

/* An awk or sed program that the reader does not follow could write files or run commands. */
static Verdict judge_editor(const Run *run) {
    bool is_in_place = false;
    VECTOR_EACH (option, &run->options)
        is_in_place |= text_equal(run->program, "sed") && strchr(*option, 'i');
    if (is_in_place && run->is_known && run->operands.count == 2)
        return judge_write(run->migration, last_operand(run));
    return fate_of_operands(run, 1) == FATE_LOST ? needs_lost_file(run) : unsure(run);
}

/* Its operands are files, after the pattern of grep or the filter of jq. */
static Verdict judge_filter(const Run *run) {
    Verdict gravest = run->is_known ? (Verdict){FATE_IDLE}
                                    : verdict_unsure(run->migration, FATE_VARIES, run->what);
    for (size_t i = TEXT_IN(run->program, "grep", "jq"); i < run->operands.count; i++) {
        Verdict verdict = judge_read(run->migration, run->operands.items[i]);
        gravest = verdict.fate > gravest.fate ? verdict : gravest;
    }
    return gravest;
}

Verdict judge_packages(const Migration *migration, const Strings *names) {
    Arena *arena = migration->arena;
    Strings others = {0};
    VECTOR_EACH (name, names) {
        /* Of a URL, only the file's name is fit to show. */
        const char *shown = text_base_name(*name);
        if (!text_in(*name, PACKAGES))
            VECTOR_PUSH(arena, &others,
                        text_made_of(shown, TEXT_ALNUM ".+*_-") ? shown : "a package");
    }
    const char *what = arena_printf(arena, "installing %s",
                                    strings_join(arena, others.count ? &others : names, ", "));
    return others.count ? verdict_unsure(migration, FATE_UNSURE, what) : (Verdict){FATE_SAME, what};
}

static Verdict judge_package_manager(const Run *run) {
    if (text_equal(run->program, "dnf") && run->migration->target->system == SYSTEM_AL2)
        return verdict_absent(run->migration, FATE_LOST, run->what);
    bool only_installs =
        run->is_known && run->operands.count > 1 && text_equal(run->operands.items[0], "install");
    VECTOR_EACH (option, &run->options)
        only_installs &= TEXT_IN(*option, "-y", "-q", "-qy", "-yq", "--assumeyes", "--quiet");
    if (!only_installs)
        return unsure(run);
    return judge_packages(run->migration,
                          &(Strings){run->operands.items + 1, run->operands.count - 1});
}

static Verdict judge_systemctl(const Run *run) {
    const char *verb = run->operands.count ? run->operands.items[0] : "";
    if (!run->is_known || run->operands.count < 2)
        return run->is_known && text_equal(verb, "daemon-reload") ? (Verdict){FATE_IDLE}
                                                                  : unsure(run);
    size_t units = run->operands.count - 1, node_units = 0, portable_units = 0;
    for (size_t i = 1; i <= units; i++) {
        const char *unit =
            text_without_suffix(run->migration->arena, run->operands.items[i], ".service");
        if (text_equal(unit, "docker"))
            return judge_al2_only(run);
        node_units += TEXT_IN(unit, "kubelet", "containerd", "sandbox-image");
        portable_units += text_in(unit, SERVICES);
    }
    bool starts = TEXT_IN(verb, "enable", "start", "restart", "try-restart");
    /* The target starts both programs itself, once their settings are final. */
    if (starts && node_units == units)
        return (Verdict){FATE_SETTING};
    return node_units ? judge_waiting(run) : same_if(run, starts && portable_units == units);
}

static const struct {
    Verdict (*judge)(const Run *run);
    const char *const *programs;
} rules[] = {
    {judge_idle, STRINGS("basename", "cut", "date", "dirname", "logger", "mktemp", "nproc", "seq",
                         "shopt", "sync", "tr", "umask", "wait")},
    {judge_sleep, STRINGS("sleep")},
    {judge_filter, STRINGS("base64", "cat", "grep", "head", "jq", "ls", "tail", "wc")},
    {judge_editor, STRINGS("awk", "sed")},
    {judge_file_command,
     STRINGS("chgrp", "chmod", "chown", "cp", "ln", "mv", "rm", "tee", "touch")},
    {judge_mkdir, STRINGS("mkdir")},
    {judge_portable, STRINGS("modprobe", "swapoff", "sysctl", "update-ca-trust")},
    {judge_package_manager, STRINGS("dnf", "yum")},
    {judge_systemctl, STRINGS("systemctl")},
    {judge_al2_only, STRINGS("amazon-linux-extras", "docker", "dockerd", "max-pods-calculator.sh",
                             "python2", "python2.7")},
    {judge_waiting, STRINGS("crictl", "ctr", "kubectl", "nerdctl")},
    {judge_stack_signal, STRINGS("cfn-signal")},
};

const char *system_program(const Doc *words) {
    const char *path = doc_count(words) ? doc_string(words->first->value) : NULL;
    if (!path)
        return "";
    const char *name = text_base_name(path),
               *directory = arena_copy(words->arena, path, (size_t)(name - path));
    return text_in(directory, SYSTEM_DIRECTORIES) ? name : "";
}

static Verdict judge_by_rules(const Run *run, const char *path) {
    ARRAY_EACH (rule, rules) {
        if (text_in(run->program, rule->programs))
            return rule->judge(run);
    }
    return fate_of_operands(run, 0) == FATE_LOST || path_fate(run->migration, path) == FATE_LOST
               ? needs_lost_file(run)
               : unsure(run);
}

/* The program and up to two verbs or files in /etc. It stops at an option, whose value may be a
 * secret. */
static const char *describe(Arena *arena, const Doc *words, const char *program) {
    Buffer out = {arena};
    buffer_add(&out, redact_fragment(arena, words->first->value->origin, program));
    bool has_verbs = TEXT_IN(program, "amazon-linux-extras", "aws", "ctr", "dnf", "docker",
                             "kubectl", "service", "systemctl", "yum");
    size_t count = 0;
    for (const DocEntry *word = words->first->next; word && count < 2; word = word->next) {
        const char *text = doc_string(word->value);
        if (TEXT_IN(text, "-y", "--now", "--quiet"))
            continue;
        if (!text || word->value->origin.secret || !text_made_of(text, TEXT_ALNUM "./_-") ||
            *text == '-' || !(has_verbs || text_after(text, "/etc/")))
            break;
        buffer_printf(&out, " %s", text);
        count++;
    }
    return arena_printf(arena, "the command '%s'", buffer_text(&out));
}

static bool looks_at_running_node(const Run *run) {
    bool asks_of_process = TEXT_IN(run->program, "journalctl", "pgrep", "pidof"), found = false;
    VECTOR_EACH (word, &run->operands)
        found |= names_running_node(*word) ||
                 (asks_of_process && (strstr(*word, "kubelet") || strstr(*word, "containerd")));
    return found;
}

Verdict judge_run(const Migration *migration, const Doc *words) {
    const char *path = doc_string(words->first->value);
    if (!path)
        return verdict_unsure(migration, FATE_UNSURE, "a command with a computed name");
    Run run = {migration, system_program(words), .is_known = true};
    run.what = describe(migration->arena, words, text_base_name(path));
    DOC_EACH (word, words) {
        const char *text = doc_string(word->value);
        run.is_known &= text != NULL;
        if (text && word != words->first)
            VECTOR_PUSH(migration->arena, *text == '-' ? &run.options : &run.operands, text);
    }
    if (path_fate(migration, path) == FATE_SETTING)
        return (Verdict){FATE_SETTING};
    Verdict verdict = judge_by_rules(&run, path);
    bool is_open = verdict.fate == FATE_UNSURE || verdict.fate == FATE_VARIES;
    return is_open && looks_at_running_node(&run) ? judge_waiting(&run) : verdict;
}

/* AL2023's image only answers requests that have a session token. */
Verdict judge_look_up(const Migration *migration, const Doc *words) {
    const char *program = system_program(words);
    if (text_equal(program, "max-pods-calculator.sh"))
        return verdict_absent(migration, FATE_ABSENT, program);
    bool has_token = !TEXT_IN(program, "curl", "wget");
    DOC_EACH (word, words) {
        const char *text = doc_string(word->value);
        has_token |= text && (text_after(text, "--header") ||
                              (*text == '-' && text[1] != '-' && strchr(text, 'H')));
    }
    if (has_token || migration->target->system == SYSTEM_AL2)
        return (Verdict){FATE_IDLE};
    return (Verdict){
        FATE_ABSENT, "a request to the metadata service with no token",
        arena_printf(migration->arena, "%s demands one", migration->target->system_name)};
}
