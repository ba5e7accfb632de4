/* For the settings whose shape in Bottlerocket is not their shape in a layer. */
#pragma once

#include "../fields.h"

/* A table of strings. TOML reads an unquoted `memory.available` as nesting, which this undoes. */
Expect expect_string_table;
/* A whole number, which Bottlerocket also takes in quotes. */
Expect expect_percent;

FieldReader read_cloud_provider;
FieldReader read_dns;
FieldReader read_flag;
FieldReader read_memory_manager_policy;
FieldReader read_name_source;
FieldReader read_policy_option_list;
FieldReader read_policy_option_table;
FieldReader read_reserved_memory;
FieldReader read_static_pods_enabled;
FieldReader read_taints;
/* For fields where Bottlerocket leaves 0 or false out of kubelet's config. */
FieldReader read_unless_zero;

/* Reports what is essential and cannot be done. Karpenter's storage command becomes a setting. */
void bootstrap_steps_read(Layer *layer, Doc *settings);
