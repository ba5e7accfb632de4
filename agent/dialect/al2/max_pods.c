#include "nodeboot/dialect/max_pods.h"

#include <sys/param.h>

#include "nodeboot/spec/instance_types.h"

enum { ADDRESSES_PER_PREFIX = 16, SMALL_CAP = 110, LARGE_CAP = 250, LARGE_ABOVE_CPUS = 30 };

typedef enum {
    TYPE,
    CNI_VERSION,
    MAX_ENI,
    FROM_METADATA,
    CUSTOM_NETWORKING,
    PREFIX_DELEGATION,
    UNCAPPED,
    OPTION_COUNT,
} Option;

static const struct {
    const char *name, *variable;
    bool takes_value;
} options[OPTION_COUNT] = {
    [TYPE] = {"--instance-type", "INSTANCE_TYPE", true},
    [CNI_VERSION] = {"--cni-version", "CNI_VERSION", true},
    [MAX_ENI] = {"--cni-max-eni", "CNI_MAX_ENI", true},
    [FROM_METADATA] = {"--instance-type-from-imds", "INSTANCE_TYPE_FROM_IMDS"},
    [CUSTOM_NETWORKING] = {"--cni-custom-networking-enabled", "CNI_CUSTOM_NETWORKING_ENABLED"},
    [PREFIX_DELEGATION] = {"--cni-prefix-delegation-enabled", "CNI_PREFIX_DELEGATION_ENABLED"},
    [UNCAPPED] = {"--show-max-allowed", "SHOW_MAX_ALLOWED"},
};

bool max_pods_uses_variable(const char *name) {
    ARRAY_EACH (option, options) {
        if (text_equal(option->variable, name))
            return true;
    }
    return false;
}

/* Amazon's script drops a word that it does not know, and scripts rely on that: some write "true"
 * after a switch. */
static bool read_arguments(const Strings *arguments, const char *given[OPTION_COUNT]) {
    for (size_t i = 0; i < arguments->count; i++) {
        Option option = 0;
        while (option < OPTION_COUNT && !text_equal(options[option].name, arguments->items[i]))
            option++;
        if (TEXT_IN(arguments->items[i], "-h", "--help"))
            return false;
        if (option == OPTION_COUNT)
            continue;
        if (options[option].takes_value && ++i == arguments->count)
            return false;
        given[option] = options[option].takes_value ? arguments->items[i] : "true";
    }
    return true;
}

bool max_pods_parse(const Strings *arguments, const Doc *environment,
                    MaxPodsQuestion *ret_question) {
    const char *given[OPTION_COUNT];
    for (Option option = 0; option < OPTION_COUNT; option++)
        given[option] = doc_text_at(environment, options[option].variable);

    unsigned major, minor;
    int64_t interfaces = UINT16_MAX;
    if (!read_arguments(arguments, given) || !version_parse(given[CNI_VERSION], &major, &minor) ||
        (*given[MAX_ENI] && (!text_to_int(given[MAX_ENI], &interfaces) || interfaces < 1)))
        return false;
    bool is_own = text_equal(given[FROM_METADATA], "true");
    if (!is_own && !*given[TYPE])
        return false;

    *ret_question = (MaxPodsQuestion){
        .instance_type = is_own ? NULL : given[TYPE],
        .max_interfaces = MIN(interfaces, UINT16_MAX),
        .custom_networking = text_equal(given[CUSTOM_NETWORKING], "true"),
        .prefix_delegation = text_equal(given[PREFIX_DELEGATION], "true") &&
                             (major > 1 || (major == 1 && minor >= 9)),
        .is_uncapped = text_equal(given[UNCAPPED], "true"),
    };
    return true;
}

/* No new family runs on Xen. For a bare-metal type, EC2 names no hypervisor. */
static bool is_on_nitro(const char *type) {
    static const char xen_families[] =
        " c1. c3. c4. cc2. cr1. d2. f1. g2. g3. g3s. h1. hs1. i2. i3."
        " m1. m2. m3. m4. p2. p3. r3. r4. t1. t2. x1. x1e.";
    size_t family_size = strcspn(type, ".") + 1;
    for (const char *at = xen_families; (at = strchr(at, ' ')); at++) {
        if (strncmp(at + 1, type, family_size) == 0)
            return false;
    }
    return !strstr(type, ".metal");
}

bool max_pods_answer(const MaxPodsQuestion *question, const Facts *facts, int64_t *ret_pods) {
    const char *type = question->instance_type ? question->instance_type : facts->instance_type;
    const Facts *known = text_equal(type, facts->instance_type) ? facts : &(Facts){0};
    Capacity limits = {known->max_enis, known->ipv4_per_eni};
    if (!type ||
        ((!limits.interfaces || !limits.addresses_each) && !instance_type_capacity(type, &limits)))
        return false;

    bool has_prefixes =
        question->prefix_delegation &&
        (known->hypervisor ? text_equal(known->hypervisor, "nitro") : is_on_nitro(type));
    int64_t interfaces =
        MIN(question->max_interfaces, limits.interfaces) - question->custom_networking;
    int64_t pods =
        interfaces * (limits.addresses_each - 1) * (has_prefixes ? ADDRESSES_PER_PREFIX : 1) + 2;
    if (!question->is_uncapped && pods > SMALL_CAP) {
        if (!known->cpus)
            return false;
        pods = MIN(pods, known->cpus > LARGE_ABOVE_CPUS ? LARGE_CAP : SMALL_CAP);
    }
    *ret_pods = pods;
    return true;
}
