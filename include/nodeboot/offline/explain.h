#pragma once

#include "nodeboot/offline/command.h"
#include "nodeboot/spec/spec.h"

#define EXPLAIN_SUMMARY "show each setting, where it came from, and what it overrode"

/* What `nodeboot explain` prints for the spec, with no colour. NULL past the budget. */
const char *explain_spec(Arena *arena, const Spec *spec);
/* Prints those of a running node's settings whose key holds `key`. */
ExitStatus explain_settings(const Invocation *invocation, const Doc *settings, const char *key);
