/* File descriptors. Error messages are not followed, so whatever gets standard error is unknown. */

#include "shell.h"

static const Channel nowhere = {0};

const Channel *channel_new(Shell *shell, const Value *text, bool is_input) {
    Channel *channel = ARENA_NEW(shell->arena, Channel);
    *channel =
        (Channel){arena_printf(shell->arena, "%zu", shell->machine->stream_count++), is_input};
    shell_put(shell, TABLE_STREAMS, channel->stream, text);
    return channel;
}

static void channel_write(Shell *shell, const Channel *channel, const Value *text) {
    if (!channel || !channel->stream || channel->is_input)
        return;
    text = shell->state.lost ? shell->state.lost : text;
    const Value *written = shell_get(shell, TABLE_STREAMS, channel->stream);
    shell_put(shell, TABLE_STREAMS, channel->stream, value_join(shell->arena, written, text));
    if (is_text(channel->path))
        file_set(shell, channel->path, text, true);
}

void shell_print(Shell *shell, const Value *text) {
    const Channel *output = shell->descriptors[1];
    if (!output || output->is_input)
        shell_lose_at(shell, "writing to a descriptor that is not open for it", NULL);
    channel_write(shell, output, text);
}

void shell_disturb_channels(Shell *shell, const Value *why) {
    ARRAY_EACH (channel, shell->descriptors) {
        if (*channel && (*channel)->is_input)
            shell_put(shell, TABLE_STREAMS, (*channel)->stream, why);
        channel_write(shell, *channel, why);
        if (*channel && (*channel)->path && !(*channel)->is_input)
            file_share(shell, (*channel)->path, why);
    }
}

void shell_return_input(Shell *shell, const Value *rest) {
    const Channel *input = shell->descriptors[0];
    if (input && input->is_input)
        shell_put(shell, TABLE_STREAMS, input->stream, rest);
}

const Value *shell_take_input(Shell *shell) {
    const Channel *input = shell->descriptors[0];
    const Value *unknown = shell_unknown(shell, "what is left of standard input", NULL);
    const Value *text =
        input && input->is_input ? shell_get(shell, TABLE_STREAMS, input->stream) : NULL;
    if (text && input->path && shell_get(shell, TABLE_FILES, input->path->text) != input->content)
        text = shell_unknown(shell, "a file that is written while it is read", NULL);
    shell_return_input(shell, unknown);
    return text && !shell->state.lost ? text : unknown;
}

static void connect(Shell *shell, Redirected *redirected, int descriptor, const Channel *channel) {
    if (descriptor >= DESCRIPTOR_COUNT)
        return;
    redirected->changed |= 1U << descriptor;
    shell->descriptors[descriptor] = channel;
    if (descriptor == 2)
        channel_write(shell, channel, shell_unknown(shell, "a command's error messages", NULL));
}

static const Channel *duplicate(Shell *shell, const char *number) {
    const Channel *channel = number && *number && !number[1] && strchr(TEXT_DIGITS, *number)
                                 ? shell->descriptors[*number - '0']
                                 : NULL;
    if (!channel)
        shell_lose_at(shell, "a descriptor that is not known to be open", NULL);
    return channel ? channel : &nowhere;
}

static const Channel *open_output(Shell *shell, Redirected *redirected, const Value *word,
                                  bool appends) {
    const Value *path = file_path(shell, word);
    const char *number = text_equal(path->text, "/dev/stdout") ? "1"
                         : text_equal(path->text, "/dev/stderr")
                             ? "2"
                             : text_after(path->text, "/dev/fd/");
    if (number) {
        /* This opens the file again, if the descriptor leads to one. */
        const Channel *channel = duplicate(shell, number);
        if (channel->path)
            file_share_if_open(shell, channel->path);
        return channel;
    }
    if (is_device(path))
        return &nowhere;
    if (is_directory(shell, path) || !word->size)
        shell_lose_at(shell, "a redirection to a directory, or to no name", NULL);
    if (!has_directory(shell, path)) {
        shell->machine->hooks->lacks_directory(shell, path);
        redirected->unsure_output = shell_unknown(shell, "whether a file can be written", NULL);
    }

    /* Within the usual directories a write is taken to work, but not below one such as /data. */
    size_t top_size = 1 + strcspn(path->text + 1, "/");
    if (is_text(path) && path->text[top_size] &&
        !is_directory(shell, shell_text(shell, arena_copy(shell->arena, path->text, top_size))))
        redirected->may_not_run = redirected->unsure_output;

    const Value *empty = shell_text(shell, "");
    Channel *channel = (Channel *)channel_new(shell, empty, false);
    *channel =
        (Channel){channel->stream, .appends = appends, .path = path, .outer = shell->open_files};
    file_share_if_open(shell, path);
    file_set(shell, path, empty, appends);
    shell->open_files = channel;
    return channel;
}

static const Channel *open_input(Shell *shell, Redirected *redirected, const Value *word) {
    const Value *content = file_read(shell, word), *path = file_path(shell, word);
    Channel *channel = (Channel *)channel_new(shell, content, true);
    if (has_trait(content, MAY_BE_UNSET))
        redirected->may_not_run = content;
    channel->path = path;
    channel->content = shell_get(shell, TABLE_FILES, path->text);
    return channel;
}

static const Value *expand_path(Shell *shell, Word *word) {
    Arguments fields = shell_expand_words(shell, &(Words){&word, 1, 1});
    if (fields.count == 1)
        return fields.items[0];
    shell_lose_at(shell, "a redirection to no name, or to several", NULL);
    return shell_text(shell, "/dev/null");
}

/* In a here-document, bash joins "$*" with spaces, whatever IFS is. */
static const Value *expand_document(Shell *shell, const Word *word) {
    const Value *text = shell_expand_word(shell, word);
    const char *separators = shell_separators(shell);
    if (is_text(text) && (!separators || *separators != ' ') &&
        memchr(word->written.data, '*', word->written.size))
        return shell_unknown(shell, "a list that is joined by IFS", NULL);
    return text;
}

static void redirect(Shell *shell, Redirected *redirected, const Redirection *redirection) {
    const char *operation = redirection->operation;
    int descriptor = redirection->descriptor < 0 ? *operation != '<' : redirection->descriptor;
    if (text_after(operation, "<<")) {
        const Value *text = expand_document(shell, redirection->target);
        if (text_equal(operation, "<<<"))
            text = value_join(shell->arena, text, shell_text(shell, "\n"));
        connect(shell, redirected, descriptor, channel_new(shell, text, true));
        return;
    }

    const Value *word = expand_path(shell, redirection->target);
    bool is_both =
        *operation == '&' || (text_equal(operation, ">&") && redirection->descriptor < 0 &&
                              is_text(word) && strchr(word->text, '/'));
    if (operation[1] == '&' && !is_both) {
        const char *number = is_text(word) ? word->text : NULL;
        connect(shell, redirected, descriptor,
                text_equal(number, "-") ? NULL : duplicate(shell, number));
    } else if (text_equal(operation, "<")) {
        connect(shell, redirected, descriptor, open_input(shell, redirected, word));
    } else {
        connect(shell, redirected, descriptor,
                open_output(shell, redirected, word, text_ends_with(operation, ">>")));
        if (is_both)
            connect(shell, redirected, 2, shell->descriptors[1]);
        if (*operation == '<')
            shell_lose_at(shell, "a file that is opened with <>", NULL);
    }
}

Redirected shell_redirect(Shell *shell, const Command *command) {
    Redirected redirected = {.outer_files = shell->open_files,
                             .stream_count = shell->machine->stream_count};
    memcpy(redirected.outer, shell->descriptors, sizeof(redirected.outer));
    const Table *variables = shell->state.tables[TABLE_VARIABLES];
    Status status = shell->state.status;
    shell->is_redirecting = true;
    VECTOR_EACH (redirection, &command->redirections)
        redirect(shell, &redirected, *redirection);
    shell->is_redirecting = false;
    /* For a program, bash expands these words in the new process. */
    if (variables != shell->state.tables[TABLE_VARIABLES])
        shell_lose_at(shell, "an assignment within a redirection", NULL);
    else if (status.code != shell->state.status.code || status.code < 0)
        shell_expect(shell, status_expectation(status),
                     status.code < 0
                         ? status.why
                         : shell_unknown(shell, "the status after a redirection", NULL));
    return redirected;
}

void shell_keep_redirection(Shell *shell, Redirected *redirected) {
    const Value *why = shell_unknown(shell, "what is written after 'exec'", NULL);
    Shell involved = *shell;
    for (size_t side = 0; side < 2; side++) {
        for (unsigned i = 0; i < DESCRIPTOR_COUNT; i++) {
            const Channel *channel = side ? redirected->outer[i] : shell->descriptors[i];
            involved.descriptors[i] = redirected->changed & 1U << i ? channel : NULL;
        }
        shell_disturb_channels(&involved, why);
    }
    shell->state = involved.state;
    for (unsigned i = 0; i < DESCRIPTOR_COUNT; i++) {
        if (redirected->changed & 1U << i)
            redirected->outer[i] = shell->descriptors[i] ? &nowhere : NULL;
    }
}

void shell_end_redirection(Shell *shell, const Redirected *redirected) {
    for (const Channel *file = shell->open_files; file != redirected->outer_files;
         file = file->outer) {
        const Value *text = shell_get(shell, TABLE_STREAMS, file->stream);
        if (!shell->state.is_reached || !text)
            text = shell_unknown(shell, "how far a command gets", NULL);
        file_tell_written(shell, file->path, text, file->appends);
    }
    for (unsigned i = 0; i < DESCRIPTOR_COUNT; i++) {
        if (redirected->changed & 1U << i)
            shell->descriptors[i] = redirected->outer[i];
    }
    shell->open_files = redirected->outer_files;
    shell->machine->stream_count = redirected->stream_count;
    if (redirected->unsure_output && !shell->state.status.code)
        shell_expect(shell, EXPECT_ROUTINE, redirected->unsure_output);
}

Fork shell_fork_on_opening(Shell *shell, const Redirected *redirected) {
    Fork fork = fork_begin(shell, redirected->may_not_run);
    fork.other.is_reached &= redirected->may_not_run != NULL;
    fork.other.follows_failure = true;
    fork.other.status = (Status){1};
    return fork;
}

void shell_open_descriptors(Shell *shell) {
    shell->descriptors[0] = shell->descriptors[1] = shell->descriptors[2] = &nowhere;
}
