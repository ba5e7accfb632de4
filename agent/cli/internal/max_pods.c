/* /etc/eks/max-pods-calculator.sh. */

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "../cloud_question.h"
#include "internal.h"
#include "nodeboot/base/log.h"

enum { ADDRESSES_PER_PREFIX = 16, SMALL_CAP = 110, LARGE_CAP = 250, LARGE_ABOVE_CPUS = 30 };

typedef struct {
    const char *type, *cni_version, *max_enis;
    bool from_metadata, custom_networking, prefix_delegation, uncapped;
} Usage;

static bool parse(const Strings *arguments, Usage *usage) {
    const struct {
        const char *name, **value;
        bool *flag;
    } options[] = {
        {"--instance-type", &usage->type},
        {"--cni-version", &usage->cni_version},
        {"--cni-max-eni", &usage->max_enis},
        {"--instance-type-from-imds", .flag = &usage->from_metadata},
        {"--cni-custom-networking-enabled", .flag = &usage->custom_networking},
        {"--cni-prefix-delegation-enabled", .flag = &usage->prefix_delegation},
        {"--show-max-allowed", .flag = &usage->uncapped},
    };
    for (size_t i = 0; i < arguments->count; i++) {
        size_t row = 0;
        while (row < COUNT_OF(options) && !text_equal(options[row].name, arguments->items[i]))
            row++;
        if (row == COUNT_OF(options) || (options[row].value && ++i == arguments->count))
            return false;
        if (options[row].value)
            *options[row].value = arguments->items[i];
        else
            *options[row].flag = true;
    }
    return usage->cni_version && (usage->type || usage->from_metadata);
}

static ExitStatus describe(const Invocation *invocation, const Usage *usage,
                           CloudQuestion *question) {
    ExitStatus status = question_prepare(invocation, question);
    question->facts.instance_type = usage->type;
    if (status == EXIT_GOOD && usage->from_metadata)
        status = question_fetch(question);
    if (status != EXIT_GOOD)
        return status;
    AwsLookup lookup = {&question->client, .results = invocation->arena, .facts = &question->facts};
    aws_look_up_instance_limits(&lookup);
    return question_await(question);
}

ExitStatus internal_max_pods(const Invocation *invocation) {
    Usage usage = {0};
    unsigned major, minor;
    int64_t interfaces = INT64_MAX;
    if (!parse(&invocation->files, &usage) || !version_parse(usage.cni_version, &major, &minor) ||
        (usage.max_enis && (!text_to_int(usage.max_enis, &interfaces) || interfaces < 1))) {
        log_error("usage: max-pods-calculator.sh --instance-type TYPE | --instance-type-from-imds "
                  "--cni-version VERSION [--cni-max-eni N] "
                  "[--cni-custom-networking-enabled] [--cni-prefix-delegation-enabled] "
                  "[--show-max-allowed]");
        return EXIT_USAGE;
    }
    CloudQuestion *question = ARENA_NEW(invocation->arena, CloudQuestion);
    ExitStatus status = describe(invocation, &usage, question);
    if (status != EXIT_GOOD)
        return status;

    const Facts *facts = &question->facts;
    bool has_prefixes = usage.prefix_delegation && text_equal(facts->hypervisor, "nitro") &&
                        (major > 1 || minor >= 9);
    interfaces = MIN(MIN(interfaces, facts->max_enis), UINT16_MAX) - usage.custom_networking;
    int64_t pods =
        interfaces * (facts->ipv4_per_eni - 1) * (has_prefixes ? ADDRESSES_PER_PREFIX : 1) + 2;
    printf("%" PRId64 "\n",
           usage.uncapped ? pods
                          : MIN(pods, facts->cpus > LARGE_ABOVE_CPUS ? LARGE_CAP : SMALL_CAP));
    return EXIT_GOOD;
}
