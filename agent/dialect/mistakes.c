#include "mistakes.h"

#include "nodeboot/userdata/template.h"

#define NODE_CONFIG_TYPE "application/node.eks.aws"
#define NODE_CONFIG_LINE "apiVersion: node.eks.aws/"

/* The first line that is not blank, a comment or the start of a YAML document. */
static Bytes first_statement(Bytes text) {
    Bytes line;
    while (bytes_take_line(&text, &line)) {
        line = bytes_trim(line);
        if (line.size && *line.data != '#' && !bytes_equal(line, bytes_of("---")))
            return line;
    }
    return text;
}

static Origin line_of(const Source *source, const char *at) {
    return (Origin){.source = source, .line = source_locate(source, at, 0).line};
}

/* JSON may also be a cloud-config that writes a NodeConfig, whose quotes are then escaped. */
static bool is_only_node_config(Bytes first, const char *text) {
    static const char *const keys[] = {"apiVersion:", "\"apiVersion\":", "kind:", "spec:"};
    bool starts_as_one =
        bytes_start_with(first, "{") && strstr(text, "\"NodeConfig\"") && !strstr(text, "<<");
    ARRAY_EACH (key, keys)
        starts_as_one |= bytes_start_with(first, *key);
    return starts_as_one && strstr(text, "node.eks.aws/");
}

bool mistakes_find_misplaced_settings(Findings *findings, const Part *part) {
    const char *text = part->source->text.data;
    Bytes first = first_statement(part->source->text);
    bool is_node_config = is_only_node_config(first, text);
    if (text_after(text, "#!") || (!is_node_config && !bytes_start_with(first, "[settings")))
        return false;
    findings_warn(findings, CODE_MISPLACED_SETTINGS, line_of(part->source, first.data),
                  "%s in a part of the type %s is never read as settings; it is ignored",
                  is_node_config ? "a NodeConfig" : "Bottlerocket's TOML", part->media_type);
    findings_help(findings, "give the part the Content-Type %s",
                  is_node_config ? NODE_CONFIG_TYPE : "application/toml");
    return true;
}

/* The kernel only sees a `#!` in a file's first two bytes, and cloud-init keeps what is before it.
 * AL2's cloud-init runs scripts through a shell, which needs no `#!`. */
static void check_first_line(Findings *findings, const Part *part) {
    const Source *source = part->source;
    Bytes text = bytes_trim(source->text);
    if (text_equal(part->media_type, "text/cloud-boothook") ||
        bytes_start_with(text, "#cloud-boothook") || bytes_start_with(text, "## template:"))
        return;

    if (!bytes_start_with(text, "#!")) {
        bool is_declared = part->media_type && text_after(part->media_type, "text/x-shellscript");
        findings_warn(findings, CODE_SCRIPT_HEADER, line_of(source, text.data),
                      "this script does not start with '#!', so cloud-init %s",
                      is_declared ? "fails to run it, except on AL2" : "does not run it");
        findings_help(findings, "make '#!/bin/bash' its first line");
    } else if (text.data != source->text.data || part->is_indented) {
        findings_warn(findings, CODE_SCRIPT_HEADER, line_of(source, text.data),
                      "there is white space before this '#!', so cloud-init fails to run the "
                      "script, except on AL2");
        findings_help(findings, "remove it; in Terraform, use <<-EOT and no blank first line");
    }
}

static void warn_of_node_config(Findings *findings, const Source *source, const char *at,
                                const char *among) {
    findings_warn(findings, CODE_MISPLACED_SETTINGS, line_of(source, at),
                  "this NodeConfig is among %s, so it is never read as settings", among);
    findings_help(findings, "move it to a MIME part of the Content-Type " NODE_CONFIG_TYPE);
}

/* Takes the here-document that `line` opens, if any, off `rest`. Where its end is not plain to see,
 * that is all of `rest`. */
static void skip_here_document(Bytes line, Bytes *rest) {
    const char *word = memmem(line.data, line.size, "<<", 2);
    if (!word)
        return;
    word += strspn(word, "<- '\"\\");
    Bytes end = {word, strspn(word, TEXT_ALNUM "_")};
    while (bytes_take_line(rest, &line)) {
        if (end.size && bytes_equal(bytes_trim(line), end))
            return;
    }
}

/* A script that writes a NodeConfig has it in a here-document or in quotes. */
static const char *find_node_config_among_commands(Bytes rest) {
    Bytes line;
    while (bytes_take_line(&rest, &line)) {
        line = bytes_trim(line);
        if (bytes_start_with(line, NODE_CONFIG_LINE))
            return line.data;
        if (!line.size || *line.data == '#')
            continue;
        size_t quotes = 0;
        for (size_t i = 0; i < line.size; i++)
            quotes += line.data[i] == '"' || line.data[i] == '\'';
        if (quotes % 2)
            return NULL;
        skip_here_document(line, &rest);
    }
    return NULL;
}

void mistakes_check_script(Findings *findings, const Part *part) {
    check_first_line(findings, part);
    const char *found = find_node_config_among_commands(part->source->text);
    if (found)
        warn_of_node_config(findings, part->source, found, "a script's commands");
}

void mistakes_check_cloud_config(Findings *findings, const Source *source) {
    const char *found = strstr(source->text.data, "\n" NODE_CONFIG_LINE);
    if (found)
        warn_of_node_config(findings, source, found + 1, "cloud-config's keys");
    template_report_directive(findings, source);
}

void mistakes_point_out_lookalikes(Findings *findings, const Source *source) {
    static const struct {
        const char *text, *name;
    } lookalikes[] = {
        {"\u00A0", "a no-break space"}, {"\u201C", "a curly quote"},
        {"\u2018", "a curly quote"},    {"\u2013", "an en dash"},
        {"\u2014", "an em dash"},       {"\u200B", "a zero-width space"},
        {"```", "a Markdown fence"},
    };
    ARRAY_EACH (lookalike, lookalikes) {
        const char *found = strstr(source->text.data, lookalike->text);
        if (found)
            findings_note(findings, CODE_LOOKALIKE_CHARACTER,
                          source_locate(source, found, strlen(lookalike->text)),
                          "this is %s, which may be the cause", lookalike->name);
    }
}
