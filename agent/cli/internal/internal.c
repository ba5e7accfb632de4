#include "internal.h"

#include "nodeboot/cloud/cloud.h"

static const struct {
    const char *name;
    ExitStatus (*run)(const Invocation *invocation);
} roles[] = {
    {"await", internal_await},
    {"bootstrap", internal_bootstrap},
    {"ecr-credential-provider", internal_ecr_credential_provider},
    {"ecr-login", internal_ecr_login},
    {"kubeadm", internal_kubeadm},
    {"leave", internal_leave},
    {"max-pods", internal_max_pods},
    {"nodeadm", internal_nodeadm},
};

static ExitStatus run(const Invocation *invocation) {
    Invocation inner = *invocation;
    inner.files = (Strings){invocation->files.items + 1, invocation->files.count - 1};
    inner.options[OPTION_SOCKET] = cloud_getenv(NULL, "NODEBOOT_SOCKET");
    ARRAY_EACH (role, roles) {
        if (text_equal(role->name, invocation->files.items[0]))
            return role->run(&inner);
    }
    return fail_usage(invocation->command, "unknown role '%s'", invocation->files.items[0]);
}

const Command command_internal = {
    "internal",
    "ROLE [ARGUMENT...]",
    NULL,
    "Does the work of bootstrap.sh, nodeadm and the other programs that nodeboot replaces. "
    "Run\n"
    "those instead: this command is no stable interface.",
    .min_files = 1,
    .max_files = SIZE_MAX,
    .run = run,
    .passes_arguments_on = true,
};
