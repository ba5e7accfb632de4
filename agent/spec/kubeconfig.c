#include "nodeboot/spec/kubeconfig.h"

static const Doc *find_named(const Doc *config, const char *list, const char *name,
                             const char *member) {
    DOC_EACH (item, doc_get(config, list)) {
        if (text_equal(doc_text_at(item->value, "name"), name))
            return doc_get(item->value, member);
    }
    return NULL;
}

KubeconfigContext kubeconfig_context(const Doc *kubeconfig) {
    const Doc *context =
        find_named(kubeconfig, "contexts", doc_text_at(kubeconfig, "current-context"), "context");
    return (KubeconfigContext){
        find_named(kubeconfig, "clusters", doc_text_at(context, "cluster"), "cluster"),
        find_named(kubeconfig, "users", doc_text_at(context, "user"), "user")};
}
