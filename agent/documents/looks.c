#include "looks.h"

#include <strings.h>

#include "nodeboot/userdata/tidy.h"

Bytes first_statement(Bytes text) {
    Bytes line;
    while (bytes_take_line(&text, &line)) {
        line = bytes_trim(line);
        if (line.size && *line.data != '#' && *line.data != '%' && !bytes_start_with(line, "---") &&
            !bytes_start_with(line, "//"))
            return line;
    }
    return text;
}

static bool declares_itself(Bytes text) {
    text = bytes_trim(text);
    return bytes_start_with(text, "#!") || bytes_start_with(text, "#cloud-") ||
           bytes_start_with(text, "## template:");
}

bool may_be_json(Bytes text) {
    Bytes first = first_statement(text);
    return !declares_itself(text) && first.size && *first.data && strchr("{[\"", *first.data);
}

/* A script or MIME may hold manifests too, as text. */
bool may_be_yaml(Bytes text) {
    Bytes first = first_statement(tidy_skip_bom(text));
    if (declares_itself(text) || !first.size)
        return false;
    size_t size = strspn(first.data, TEXT_ALNUM "\"'_.-");
    return *first.data == '{' || (size && size < first.size && first.data[size] == ':' &&
                                  strncasecmp(first.data, "MIME-", 5) != 0 &&
                                  strncasecmp(first.data, "Content-", 8) != 0);
}

static bool calls_to_join(Bytes text) {
    for (Bytes line; bytes_take_line(&text, &line);) {
        if (!bytes_start_with(bytes_trim(line), "#") &&
            (bytes_contain(line, "/etc/eks/bootstrap") || bytes_contain(line, "kubeadm join") ||
             bytes_contain(line, "nodeadm init") || bytes_contain(line, "node.eks.aws/")))
            return true;
    }
    return false;
}

static bool part_looks_like_user_data(const Part *part, bool takes_fragments) {
    Bytes text = part->source->text, first = first_statement(text);
    const char *format = dialect_format(part);
    if (text_equal(format, "bottlerocket"))
        return bytes_contain(first, "settings") && strchr("[s\"'", *first.data) &&
               (takes_fragments || bytes_contain(text, "kubernetes"));
    if (text_equal(format, "nodeadm"))
        return may_be_yaml(text) && bytes_contain(text, "node.eks.aws/") &&
               (part->source->part || part->source->holder.source);
    if (text_equal(format, "windows"))
        return bytes_start_with(first, "<powershell>") &&
               (takes_fragments || bytes_contain(text, "EKSBootstrap"));
    bool is_shell = bytes_start_with(text, "#!")
                        ? memmem(text.data, strcspn(text.data, "\n"), "sh", 2) != NULL
                        : declares_itself(text);
    return text_equal(format, "script") && (part->source->part || is_shell) &&
           (takes_fragments || calls_to_join(text));
}

bool looks_like_user_data(Bytes data, DocumentOptions options) {
    SCOPED_ARENA Arena *scratch = arena_new();
    Parts parts = userdata_open(&(Findings){scratch}, "", data);
    bool found = false;
    VECTOR_EACH (part, &parts)
        found |= part_looks_like_user_data(part, options.launcher != LAUNCHER_NONE);
    return found;
}
