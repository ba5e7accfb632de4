/* What a file looks like, before anything has parsed it. */
#pragma once

#include "nodeboot/documents/documents.h"

/* The first line that is not blank, a comment or the start of a document. */
Bytes first_statement(Bytes text);
bool may_be_json(Bytes text);
bool may_be_yaml(Bytes text);
/* For a file that nobody has named: a README or a Terraform module only quotes user data. */
bool looks_like_user_data(Bytes data, DocumentOptions options);
