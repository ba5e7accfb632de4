#include "formats.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/base/suggest.h"
#include "nodeboot/offline/terminal.h"
#include "verdict.h"

typedef struct {
    const Invocation *invocation;
    Arena *arena;
    CheckOptions options;
    DocumentOptions documents;
    Formatter *format;  /* NULL for text, which is printed file by file */
    FILE *findings_out; /* for text */

    Doc *result;
    Doc *
        machines; /* a description of its hardware -> {kubelet, containerd}, two sets of versions */
    Doc *known_machines; /* a set of those in the result */
    size_t resource_count;
    ExitStatus status;
} Run;

/* A copy that shares no text with `doc`, whose arena goes with its file. */
static Doc *keep(const Run *run, const Doc *doc) {
    Doc *copy = doc_new(run->arena, doc->kind, (Origin){0});
    copy->text = arena_copy(run->arena, doc->text, doc->text_size);
    copy->text_size = doc->text_size;
    copy->integer = doc->integer;
    DOC_EACH (entry, doc) {
        if (entry->key)
            doc_set(copy, entry->key, keep(run, entry->value));
        else
            doc_append(copy, keep(run, entry->value));
    }
    return copy;
}

static void note_machine(Run *run, const ExampleMachine *machine) {
    SCOPED_ARENA Arena *scratch = arena_new();
    const char *description = machine_describe(scratch, machine);
    if (doc_get(run->known_machines, description))
        return;
    doc_set_bool(run->known_machines, arena_strdup(run->arena, description), true);
    Doc *doc = machine_to_doc(run->arena, machine),
        *versions =
            doc_ensure(run->machines, machine_describe_hardware(run->arena, machine), DOC_MAP);
    doc_append(doc_get(run->result, "machines"), doc);
    doc_set_bool(doc_ensure(versions, "kubelet", DOC_MAP), doc_text_at(doc, "kubeletVersion"),
                 true);
    doc_set_bool(doc_ensure(versions, "containerd", DOC_MAP), doc_text_at(doc, "containerdVersion"),
                 true);
}

static void print_verdict(const Run *run, const char *file, const ResourceVerdict *verdict) {
    SCOPED_ARENA Arena *arena = arena_new();
    const Resource *resource = verdict->resource;
    const char *name = resource ? resource->name : NULL;
    print_findings_to(run->findings_out, &verdict->findings, name);
    if (!file || (!resource && verdict->ok))
        return;
    const char *word = !verdict->ok ? "refused" : resource->is_left_out ? "not checked" : "ok";
    printf("%s: %s: %s",
           redact_message(arena, name ? arena_printf(arena, "%s: %s", file, name) : file),
           styled(arena, stdout,
                  !verdict->ok            ? STYLE_RED
                  : resource->is_left_out ? STYLE_YELLOW
                                          : STYLE_GREEN,
                  word),
           findings_tally(arena, &verdict->findings));
    if (verdict->ignored_count)
        printf(", %zu ignored", verdict->ignored_count);
    if (verdict->ok && verdict->dialect)
        printf(" (%s%s%s)", verdict->dialect, verdict->cluster ? ", cluster " : "",
               verdict->cluster ? redact_message(arena, verdict->cluster) : "");
    putchar('\n');
    fflush(stdout);
}

/* `report` is the file's, or the whole result. */
static void add_verdict(Run *run, Doc *report, const ResourceVerdict *verdict) {
    if (!verdict->ok) {
        doc_set_bool(report, "ok", false);
        run->status = run->status == EXIT_GOOD ? EXIT_REFUSED : run->status;
    }
    if (!run->format)
        print_verdict(run, doc_string(doc_get(report, "file")), verdict);
    DOC_EACH (finding, run->format ? verdict->finding_docs : NULL)
        doc_append(doc_get(report, "findings"), keep(run, finding->value));
}

static void check_resource(Run *run, Doc *report, const Resource *resource) {
    SCOPED_ARENA Arena *arena = arena_new();
    ResourceVerdict verdict = verdict_of_resource(arena, &run->options, resource);
    run->resource_count += !resource->is_unrelated;
    add_verdict(run, report, &verdict);
    VECTOR_EACH (machine, &verdict.machines)
        note_machine(run, machine);

    Doc *resources = doc_get(report, "resources"), *item = doc_new_map(run->arena);
    doc_set_string(item, "name", arena_strdup(run->arena, resource->name));
    doc_set_bool(item, "ok", verdict.ok);
    doc_set_bool(item, "checked", !resource->is_left_out);
    doc_set_string(item, "dialect", verdict.dialect);
    doc_set_string(item, "cluster", arena_strdup(run->arena, verdict.cluster));
    doc_append(resources, item);
    /* The file has the dialect and the cluster that all of its resources have. */
    for (const char *const *key = STRINGS("dialect", "cluster"); *key; key++) {
        const char *own = doc_string(doc_get(item, *key));
        doc_set_string(report, *key,
                       resources->count == 1 || text_equal(own, doc_string(doc_get(report, *key)))
                           ? own
                           : NULL);
    }
}

static Doc *add_report(Run *run, const char *path) {
    Doc *report = doc_new_map(run->arena);
    doc_set_string(report, "file", files_name(path));
    doc_set_bool(report, "ok", true);
    doc_set_string(report, "error", NULL);
    doc_set_string(report, "dialect", NULL);
    doc_set_string(report, "cluster", NULL);
    doc_ensure(report, "resources", DOC_LIST);
    doc_ensure(report, "findings", DOC_LIST);
    doc_append(doc_get(run->result, "files"), report);
    return report;
}

static void add_unreadable(Run *run, const char *path, const char *message) {
    Findings findings = {run->arena};
    findings_error(&findings, CODE_UNREADABLE_FILE,
                   (Origin){source_new(run->arena, files_name(path), bytes_of(""))}, "%s", message);
    ResourceVerdict verdict = verdict_of_findings(run->arena, &run->options, &findings);
    Doc *report = add_report(run, path);
    doc_set_string(report, "error", findings.list.items[0].message);
    add_verdict(run, report, &verdict);
    run->status = verdict.ok ? run->status : EXIT_CANNOT;
}

static void check_file(Run *run, const char *path, bool is_unasked) {
    SCOPED_ARENA Arena *arena = arena_new();
    DocumentOptions options = run->documents;
    options.is_unasked = is_unasked;
    Document *document = NULL;
    Error error;
    if (files_read(arena, run->invocation, path, options, &document, &error) < 0 || !document) {
        add_unreadable(run, path, error.message);
        return;
    }
    if (!document->resources.count && !document->findings.list.count) {
        doc_append(doc_get(run->result, "skipped"),
                   doc_new_string(run->arena, files_name(path), run->result->origin));
        if (!run->format && !is_unasked)
            printf("%s: skipped: it holds no user data\n", redact_message(arena, files_name(path)));
        return;
    }
    Doc *report = add_report(run, path);
    ResourceVerdict verdict = verdict_of_findings(arena, &run->options, &document->findings);
    add_verdict(run, report, &verdict);
    VECTOR_EACH (resource, &document->resources)
        check_resource(run, report, *resource);
}

static void print_summary(const Run *run) {
    Arena *arena = run->arena;
    size_t skipped = doc_count(doc_get(run->result, "skipped"));
    if (skipped)
        printf("Skipped %s with no user data.\n", counted(arena, skipped, "file"));
    DOC_EACH (machine, run->machines) {
        Strings kubelets = doc_keys(arena, doc_get(machine->value, "kubelet")),
                containerds = doc_keys(arena, doc_get(machine->value, "containerd"));
        puts(redact_message(arena,
                            arena_printf(arena, "Checked for %s, kubelet %s and containerd %s.",
                                         machine->key, strings_join(arena, &kubelets, ", "),
                                         strings_join(arena, &containerds, ", "))));
    }
}

static ExitStatus read_format(Run *run) {
    static const struct {
        const char *name;
        Formatter *format;
    } formats[] = {
        {"text"}, {"json", format_json}, {"github", format_github}, {"sarif", format_sarif}};
    const Invocation *invocation = run->invocation;
    const char *given = invocation->options[OPTION_FORMAT],
               *implied = invocation->options[OPTION_JSON] ? "json" : NULL;
    if (given && implied && !text_equal(given, implied))
        return fail_usage(invocation->command,
                          "--json is --format json, so it does not go with --format %s", given);
    run->findings_out = given ? stdout : stderr;
    ARRAY_EACH (row, formats) {
        run->format = row->format;
        if (text_equal(row->name, given ? given : implied ? implied : "text"))
            return EXIT_GOOD;
    }
    return fail_usage(invocation->command, "--format takes text, json, github or sarif, not '%s'",
                      given);
}

static ExitStatus read_ignored(Run *run) {
    VECTOR_EACH (name, &run->invocation->lists[OPTION_IGNORE]) {
        Suggestion suggestion = {*name};
        FindingCode code = 0;
        for (; code < CODE_COUNT && !text_equal(finding_code_name(code), *name); code++)
            suggestion_offer(&suggestion, finding_code_name(code));
        if (code == CODE_COUNT)
            return fail_usage(run->invocation->command, "no finding has the code '%s'%s", *name,
                              suggestion.nearest ? arena_printf(run->arena, "; did you mean '%s'?",
                                                                suggestion.nearest)
                                                 : "");
        run->options.is_ignored[code] = true;
    }
    return EXIT_GOOD;
}

static ExitStatus run_check(const Invocation *invocation) {
    Arena *arena = invocation->arena;
    Run run = {.invocation = invocation,
               .arena = arena,
               .options.is_strict = invocation->options[OPTION_STRICT],
               .result = doc_new_map(arena),
               .machines = doc_new_map(arena),
               .known_machines = doc_new_map(arena)};
    ExitStatus status;
    if ((status = read_format(&run)) != EXIT_GOOD || (status = read_ignored(&run)) != EXIT_GOOD ||
        (status = files_read_options(invocation, &run.documents)) != EXIT_GOOD ||
        (status = machines_read_options(invocation, NULL, true, &run.options.machines)) !=
            EXIT_GOOD)
        return status;
    doc_set_bool(run.result, "ok", true);
    for (const char *const *key = STRINGS("files", "skipped", "findings", "machines"); *key; key++)
        doc_ensure(run.result, *key, DOC_LIST);

    bool skips = invocation->options[OPTION_SKIP_UNRELATED];
    VECTOR_EACH (path, &invocation->files) {
        bool is_directory = files_is_directory(*path);
        Strings paths = is_directory ? files_below(arena, *path) : (Strings){path, 1, 1};
        VECTOR_EACH (each, &paths)
            check_file(&run, *each, is_directory || skips);
    }
    if (!run.resource_count && run.status == EXIT_GOOD && !skips) {
        Findings findings = {arena};
        files_report_none(invocation, &findings, NULL);
        ResourceVerdict verdict = verdict_of_findings(arena, &run.options, &findings);
        add_verdict(&run, run.result, &verdict);
    }
    doc_set_bool(run.result, "ok", run.status == EXIT_GOOD);
    if (run.format)
        fputs(run.format(arena, run.result), stdout);
    else
        print_summary(&run);
    return run.status;
}

const Command command_check = {
    "check",
    "FILE...",
    "find every mistake in user data, before an instance is launched",
    "Checks user data as a node would, and shows every finding. A FILE is user data, or a "
    "manifest, a\n"
    "Terraform plan or the AWS CLI's JSON that holds some; a directory; or - for standard input.\n"
    "It uses no network: the machine is an example, unless the FILE or the options describe it.\n"
    "The options for types, versions and codes take lists, such as 1.33,1.34, and can be repeated.",
    TAKES_DOCUMENTS | TAKES(OPTION_SKIP_UNRELATED) | TAKES(OPTION_IGNORE) | TAKES(OPTION_FORMAT) |
        TAKES(OPTION_STRICT) | TAKES(OPTION_JSON),
    .min_files = 1,
    .max_files = SIZE_MAX,
    .run = run_check,
};
