#include "model.h"

#include <regex.h>

#include "nodeboot/base/cost.h"

enum { STEPS_TO_COMPILE = 10000, BYTES_OF_REGEX = 32768 };

typedef struct {
    const char *pattern, *rule;
    size_t max_bytes; /* 0 if there is no limit */
} Type;

#define NUMBER "[0-9]+(\\.[0-9]+)?"
#define QUANTITY "[+-]?[0-9.]+(e[0-9]*|[EPTGMK]i?|[numk])?"
#define LABEL "[0-9a-z][0-9a-z-]*"

static const Type
    name = {"[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?", "a name of at most 63 characters", 63},
    identifier = {"[A-Za-z0-9-]*", "at most 76 letters, digits and '-'", 76},
    url = {"https?://[^ ]+", "a URL with its scheme"},
    address = {"[0-9a-fA-F:.]+", "one IP address"},
    host_name = {LABEL "(\\." LABEL ")*", "a host name in lower case", 253},
    quantity = {QUANTITY, "a quantity such as 500Mi"},
    threshold = {QUANTITY "|0*[0-9]{1,2}(\\.[0-9]*)?%", "a quantity, or a percentage below 100"},
    duration = {"(" NUMBER "h)?(" NUMBER "m)?(" NUMBER "s)?(" NUMBER "ms)?",
                "a duration in h, m, s and ms, in that order"},
    eviction_signal = {"(memory|pid)\\.available|(node|image)fs\\.(available|inodesFree)",
                       "a signal of memory, pid, nodefs or imagefs"},
    resource = {"cpu|memory|ephemeral-storage|pid", "cpu, memory, ephemeral-storage or pid"},
    cpu_set = {"[0-9]+(-[0-9]+)?(,[0-9]+(-[0-9]+)?)*", "numbers and ranges, with no space"},
    sysctl_name = {"[A-Za-z0-9_-][A-Za-z0-9./_-]*", "a name of at most 128 characters", 128},
    any_text = {".*", "text"};

/* A row with a `key` is for a table, and one without for a value or a list. */
static const struct {
    const char *path;
    const Type *key, *value;
} rows[] = {
    {"dns.name-servers", NULL, &address},
    {"dns.search-list", NULL, &host_name},
    {"kernel.sysctl", &sysctl_name, &any_text},
    {"kubernetes.api-server", NULL, &url},
    {"kubernetes.cluster-name", NULL, &name},
    {"kubernetes.container-log-max-size", NULL, &quantity},
    {"kubernetes.container-log-monitor-interval", NULL, &duration},
    {"kubernetes.cpu-manager-reconcile-period", NULL, &duration},
    {"kubernetes.credential-providers", &identifier},
    {"kubernetes.eviction-hard", &eviction_signal, &threshold},
    {"kubernetes.eviction-soft", &eviction_signal, &threshold},
    {"kubernetes.eviction-soft-grace-period", &eviction_signal, &duration},
    {"kubernetes.hostname-override", NULL, &host_name},
    {"kubernetes.image-maximum-gc-age", NULL, &duration},
    {"kubernetes.image-minimum-gc-age", NULL, &duration},
    {"kubernetes.kube-reserved", &resource, &quantity},
    {"kubernetes.node-ip", NULL, &address},
    {"kubernetes.reserved-cpus", NULL, &cpu_set},
    {"kubernetes.shutdown-grace-period", NULL, &duration},
    {"kubernetes.shutdown-grace-period-for-critical-pods", NULL, &duration},
    {"kubernetes.static-pods", &identifier},
    {"kubernetes.system-reserved", &resource, &quantity},
    {"network.hostname", NULL, &host_name},
    {"pki", &identifier},
};

typedef struct {
    Findings *findings;
    const Type *type; /* the last one that was compiled */
    regex_t *regex;
} Checker;

static void release_regex(void *regex) {
    regfree(regex);
}

static bool matches(Checker *checker, const Type *type, const char *text) {
    Arena *arena = checker->findings->arena;
    if (!checker->regex || checker->type != type) {
        cost_steps(STEPS_TO_COMPILE);
        arena_charge(arena, BYTES_OF_REGEX);
        regex_t *regex = ARENA_NEW(arena, regex_t);
        if (regcomp(regex, arena_printf(arena, "^(%s)$", type->pattern), REG_EXTENDED | REG_NOSUB))
            return false;
        arena_defer(arena, release_regex, regex);
        checker->type = type;
        checker->regex = regex;
    }
    size_t size = strlen(text);
    cost_steps(size);
    return size && (!type->max_bytes || size <= type->max_bytes) &&
           regexec(checker->regex, text, 0, NULL, 0) == 0;
}

static void refuse(Findings *findings, Origin origin, const char *path, const char *rule) {
    findings_warn(findings, CODE_CONVERSION_LOSS, origin,
                  "Bottlerocket refuses the result: settings.%s has to be %s", path, rule);
}

static void check_value(Checker *checker, const char *path, Doc *value, const Type *type) {
    DOC_EACH (item, value)
        check_value(checker, path, item->value, type);
    if (value->kind == DOC_LIST)
        return;
    value->kind = DOC_STRING;
    if (type != &any_text && !matches(checker, type, value->text))
        refuse(checker->findings, value->origin, path, type->rule);
}

static void check_range(Findings *findings, const Doc *settings, const char *path, int64_t max) {
    const Doc *value = doc_at(settings, path);
    if (doc_int(value, 0) < 0 || doc_int(value, 0) > max)
        refuse(findings, value->origin, path,
               arena_printf(findings->arena, "from 0 to %d", (int)max));
}

void bottlerocket_model_check(Findings *findings, Doc *settings) {
    Arena *arena = findings->arena;
    Checker checker = {findings};
    ARRAY_EACH (row, rows) {
        Doc *value = doc_at(settings, row->path);
        if (value && !row->key)
            check_value(&checker, row->path, value, row->value);
        DOC_EACH (entry, row->key ? value : NULL) {
            const char *path = arena_printf(arena, "%s.%s", row->path, entry->key);
            if (!matches(&checker, row->key, entry->key))
                refuse(findings, entry->value->origin, path,
                       arena_printf(arena, "named by %s", row->key->rule));
            if (row->value)
                check_value(&checker, path, entry->value, row->value);
        }
    }
    DOC_EACH (pair, doc_at(settings, "network.hosts"))
        check_value(&checker, "network.hosts", pair->value->last->value, &host_name);
    DOC_EACH (provider, doc_at(settings, "kubernetes.credential-providers")) {
        Doc *cache = doc_get(provider->value, "cache-duration");
        const char *path = arena_printf(arena, "kubernetes.credential-providers.%s", provider->key);
        if (cache)
            check_value(&checker, arena_printf(arena, "%s.cache-duration", path), cache, &duration);
        /* The image has this one's patterns. */
        if (!doc_get(provider->value, "image-patterns") &&
            !text_equal(provider->key, "ecr-credential-provider"))
            refuse(findings, provider->origin, path, "given with its image-patterns");
    }
    check_range(findings, settings, "kubernetes.log-level", UINT8_MAX);
    check_range(findings, settings, "kubernetes.eviction-max-pod-grace-period", INT32_MAX);
}
