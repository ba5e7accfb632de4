/* Which proxy each service uses, and what bypasses it. */

#include "nodeboot/doc/merge.h"
#include "steps.h"

static const char *const variable_names[] = {"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"};

static void take_variables(Arena *arena, Doc *proxy, const Doc *variables) {
    ARRAY_EACH (name, variable_names) {
        Doc *value = doc_get(variables, *name);
        value = value ? value : doc_get(variables, text_lower(arena, *name));
        if (doc_string(value))
            doc_set(proxy, *name, value);
    }
}

static const char *bypass_list(Arena *arena, const Spec *spec, const char *given) {
    const char *domain = doc_string(doc_get(spec->effective, "clusterDomain")),
               *api_host = spec_endpoint_host(arena, spec);
    Strings list = text_split(arena, given ? given : "", ", ");
    Strings always = strings_of(
        arena, STRINGS("localhost", "127.0.0.1", "::1", "169.254.169.254", "fd00:ec2::254"));
    if (domain && *domain)
        VECTOR_PUSH(arena, &always, arena_printf(arena, ".%s", domain));
    if (api_host && spec->merged.dialect->api_bypasses_proxy)
        VECTOR_PUSH(arena, &always, api_host);
    VECTOR_EACH (host, &always) {
        if (!strings_contain(&list, *host))
            VECTOR_PUSH(arena, &list, *host);
    }
    /* libcurl only takes a star for "everything" if it is the whole value. */
    return text_equal(given, "*") ? given : strings_join(arena, &list, ",");
}

Doc *spec_proxy(Arena *arena, const Spec *spec, const char *service) {
    const Doc *environment = spec_get(spec, SETTING_ENVIRONMENT);
    Doc *proxy = doc_new_map(arena);
    take_variables(arena, proxy, spec->facts->own_proxy);
    take_variables(arena, proxy, doc_get(environment, "default"));
    take_variables(arena, proxy, spec_get(spec, SETTING_OWN_ENVIRONMENT));
    take_variables(arena, proxy, doc_get(environment, service));
    if (!doc_get(proxy, "HTTP_PROXY") && !doc_get(proxy, "HTTPS_PROXY"))
        return NULL;

    doc_set_string(proxy, "NO_PROXY",
                   bypass_list(arena, spec, doc_string(doc_get(proxy, "NO_PROXY"))));
    ARRAY_EACH (name, variable_names) {
        if (doc_get(proxy, *name))
            doc_set(proxy, text_lower(arena, *name), doc_get(proxy, *name));
    }
    return proxy;
}

Doc *spec_environment(Arena *arena, const Spec *spec, const char *service) {
    const Doc *environment = spec_get(spec, SETTING_ENVIRONMENT);
    Doc *variables = doc_merge(arena, doc_new_map(arena), doc_get(environment, "default"));
    doc_merge(arena, variables, spec_get(spec, SETTING_OWN_ENVIRONMENT));
    doc_merge(arena, variables, doc_get(environment, service));
    return doc_merge(arena, variables, spec_proxy(arena, spec, service));
}
