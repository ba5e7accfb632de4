/* Which proxy each service uses, and what bypasses it. */

#include "proxy.h"

#include <ctype.h>

#include "nodeboot/doc/merge.h"
#include "steps.h"

static const char *const variable_names[] = {"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"};

/* With its user and password percent-encoded, as far as they are not already. libcurl and Go end
 * the host at a raw '/', '#' or '?', and then print the URL or look up a piece of the password. */
static const char *encode_login(Arena *arena, const char *url) {
    const char *at = text_after(url + strspn(url, TEXT_ALNUM), "://"), *end = strrchr(url, '@');
    Buffer out = {arena};
    at = at ? at : url;
    buffer_add_bytes(&out, (Bytes){url, (size_t)(at - url)});
    for (; end && at < end; at++) {
        bool is_escape =
            *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        if (is_escape || strchr(TEXT_ALNUM "-._~!$&'()*+,;=:", *at))
            buffer_add_char(&out, *at);
        else
            buffer_printf(&out, "%%%02X", (unsigned char)*at);
    }
    buffer_add(&out, at);
    return buffer_text(&out);
}

void proxy_check(Spec *spec, const Doc *variables) {
    DOC_EACH (variable, variables) {
        const char *url = doc_string(variable->value);
        if (!url || !TEXT_IN(text_lower(spec->arena, variable->key), "http_proxy", "https_proxy") ||
            text_equal(url, encode_login(spec->arena, url)))
            continue;
        findings_warn(spec->findings, CODE_VALUE_CORRECTED, variable->value->origin,
                      "the proxy's user or password has a character that a URL cannot hold there; "
                      "nodeboot encodes it for itself, kubelet and containerd");
        findings_help(
            spec->findings,
            "write %%2F for '/', %%23 for '#', %%40 for '@', %%20 for a space, and so on");
    }
}

static void take_variables(Arena *arena, Doc *proxy, const Doc *variables) {
    ARRAY_EACH (name, variable_names) {
        Doc *value = doc_get(variables, *name);
        value = doc_string(value) ? value : doc_get(variables, text_lower(arena, *name));
        if (doc_string(value))
            doc_set(proxy, *name,
                    doc_new_string(arena, encode_login(arena, value->text), value->origin));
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
    /* An observed kubelet has its own proxy or none, whichever we have. */
    if (spec->is_observed) {
        Doc *own = doc_new_map(arena);
        for (const char *const *name = STRINGS("http_proxy", "https_proxy", "no_proxy"); *name;
             name++)
            doc_set_string(own, *name, "");
        return doc_merge(arena, own, doc_get(environment, "kubelet"));
    }
    Doc *variables = doc_merge(arena, doc_new_map(arena), doc_get(environment, "default"));
    doc_merge(arena, variables, spec_get(spec, SETTING_OWN_ENVIRONMENT));
    doc_merge(arena, variables, doc_get(environment, service));
    return doc_merge(arena, variables, spec_proxy(arena, spec, service));
}
