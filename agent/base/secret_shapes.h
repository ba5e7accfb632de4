/* What a secret looks like, in text that has no marks. */
#pragma once

#include "nodeboot/base/text.h"

/* Each gives the first secret of its kind in `text`, or no bytes. */
typedef Bytes Finder(const char *text);

Finder find_login, find_cut_login, find_login_in_sentence, find_login_in_word,
    find_login_after_equals_sign;
Finder find_query, find_url_path, find_labelled, find_assignment, find_assignment_in_line;
Finder find_bootstrap_token, find_signed_token, find_blob, find_random_word;

/* Puts stars in `copy` wherever `find` finds a secret in `text`, which is as long. */
void mask(char *copy, const char *text, Finder *find);
