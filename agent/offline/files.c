#include "files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "nodeboot/base/limits.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/offline/terminal.h"

ExitStatus files_read_options(const Invocation *invocation, DocumentOptions *ret_options) {
    const char *given = invocation->options[OPTION_MERGED_BY],
               *name = given ? text_lower(invocation->arena, given) : NULL;
    if (name && !TEXT_IN(name, "eks", "karpenter"))
        return fail_usage(invocation->command, "--merged-by takes eks or karpenter, not '%s'",
                          given);
    *ret_options =
        (DocumentOptions){.launcher = text_equal(name, "eks")               ? LAUNCHER_EKS
                                      : name                                ? LAUNCHER_KARPENTER
                                      : invocation->options[OPTION_PARTIAL] ? LAUNCHER_EITHER
                                                                            : LAUNCHER_NONE};
    return EXIT_GOOD;
}

const char *files_name(const char *path) {
    return text_equal(path, "-") ? "<stdin>" : path;
}

/* The start of a file tells how large it may be. */
static int read_content(int fd, Buffer *content) {
    int result = disk_read_more(fd, LIMIT_INPUT_BYTES, content);
    if (result < 0 || content->size <= LIMIT_INPUT_BYTES)
        return result;
    return disk_read_more(fd, document_max_bytes(buffer_bytes(content)), content);
}

static void keep_named(Document *document, const char *name) {
    size_t count = 0;
    VECTOR_EACH (resource, &document->resources) {
        const char *own = (*resource)->name;
        if (own && (text_equal(own, name) || text_equal(text_base_name(own), name)))
            document->resources.items[count++] = *resource;
    }
    document->resources.count = count;
}

int files_read(Arena *arena, const Invocation *invocation, const char *path,
               DocumentOptions options, Document **ret_document, Error *error) {
    bool is_stdin = text_equal(path, "-");
    int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    Buffer content = {arena};
    int result = fd < 0 ? -errno : read_content(fd, &content);
    if (fd >= 0 && !is_stdin)
        close(fd);
    if (result < 0)
        return error_set(error, result, "cannot read %s", is_stdin ? "standard input" : path);

    Document *document =
        document_read(arena_new_child(arena), files_name(path), buffer_bytes(&content), options);
    /* Plain user data has no name, and `diff` may compare it with a resource that has one. */
    bool is_plain = document->resources.count && !document->resources.items[0]->name;
    if (invocation->options[OPTION_RESOURCE] && !is_plain)
        keep_named(document, invocation->options[OPTION_RESOURCE]);
    *ret_document = document;
    return 0;
}

bool files_is_directory(const char *path) {
    struct stat info;
    return !text_equal(path, "-") && stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

/* A link to a directory is not followed, so there is no loop. A broken link holds nothing. */
static void add_below(Arena *arena, const char *directory, Strings *paths) {
    DIR *stream = opendir(directory);
    if (!stream) {
        VECTOR_PUSH(arena, paths, directory);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(stream));) {
        const char *name = entry->d_name, *dot = strrchr(name, '.'),
                   *path = arena_printf(arena, "%s%s%s", directory,
                                        text_ends_with(directory, "/") ? "" : "/", name);
        struct stat info;
        if (*name == '.' || TEXT_IN(dot, ".md", ".tpl", ".tftpl", ".tmpl", ".j2"))
            continue;
        if (lstat(path, &info) == 0 && S_ISDIR(info.st_mode))
            add_below(arena, path, paths);
        else if (stat(path, &info) < 0 ? errno != ENOENT : S_ISREG(info.st_mode))
            VECTOR_PUSH(arena, paths, path);
    }
    closedir(stream);
}

Strings files_below(Arena *arena, const char *directory) {
    Strings paths = {0};
    add_below(arena, directory, &paths);
    strings_sort(&paths);
    /* GitHub only matches a path as git has it. */
    VECTOR_EACH (path, &paths)
        *path += text_after(*path, "./") && !text_equal(*path, "./-") ? 2 : 0;
    return paths;
}

void files_report_none(const Invocation *invocation, Findings *findings, const char *name) {
    Origin origin = {name ? source_new(findings->arena, name, bytes_of("")) : NULL};
    if (invocation->options[OPTION_RESOURCE]) {
        findings_error(findings, CODE_NO_USER_DATA, origin,
                       "no user data was found in a resource named '%s'",
                       invocation->options[OPTION_RESOURCE]);
        findings_help(findings, "without --resource, nodeboot check lists the names");
        return;
    }
    findings_error(findings, CODE_NO_USER_DATA, origin,
                   "no user data for a Kubernetes worker was found");
    findings_help(
        findings,
        "nodeboot reads user data itself, an EC2NodeClass, a ClusterConfig's node groups, a "
        "KubeadmConfig, the output of "
        "terraform show -json, and the AWS CLI's; in a directory, fragments need --partial");
}

void files_suggest_partial(const Resource *resource, const Findings *findings) {
    VECTOR_EACH (finding, &findings->list) {
        if (finding->code == CODE_NO_CLUSTER && !resource->spec &&
            resource->launcher == LAUNCHER_NONE)
            finding->help = arena_printf(
                findings->arena,
                "%s; if this is a fragment, to which EKS or Karpenter adds the rest, use --partial",
                finding->help);
    }
}

ExitStatus files_read_nodes(const MachineOptions *options, const char *path, Nodes *ret_nodes) {
    const Invocation *invocation = options->invocation;
    Arena *arena = invocation->arena;
    DocumentOptions how = {0};
    Document *document = NULL;
    Error error;
    ExitStatus status = files_read_options(invocation, &how);
    if (status != EXIT_GOOD)
        return status;
    if (files_read(arena, invocation, path, how, &document, &error) < 0 || !document)
        return fail_cannot(error.message);

    Nodes nodes = {0};
    size_t errors = 0;
    VECTOR_EACH (each, &document->resources) {
        Resource *resource = *each;
        const ExampleMachine *machine = machines_for(arena, options, resource).items;
        machine_report_unknown(machine, &resource->findings, resource->origin);
        print_findings_to(stderr, &resource->findings, resource->name);
        errors += findings_errors(&resource->findings);
        if (!resource->is_left_out)
            VECTOR_PUSH(arena, &nodes, {resource, machine});
    }
    if (!nodes.count && !errors && !findings_errors(&document->findings))
        files_report_none(invocation, &document->findings, files_name(path));
    print_findings(&document->findings);
    *ret_nodes = nodes;
    return errors || findings_errors(&document->findings) ? EXIT_REFUSED : EXIT_GOOD;
}

const Plan *files_plan_node(Arena *arena, const Node *node, ScriptState scripts) {
    Input input = node->resource->input;
    const Plan *plan =
        plan_make(arena, &(Inputs){&input, 1, 1}, &node->machine->facts, PURPOSE_EXPLAIN, scripts);
    files_suggest_partial(node->resource, &plan->findings);
    print_findings_to(stderr, &plan->findings, node->resource->name);
    return plan;
}
