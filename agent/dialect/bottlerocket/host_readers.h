/* For Bottlerocket's settings outside settings.kubernetes. */
#pragma once

#include "../fields.h"

Expect expect_size;
/* As a string. */
Expect expect_line_or_number;
/* A list of addresses, or a table of named servers. */
Expect expect_time_servers;

FieldReader read_capabilities;
FieldReader read_hosts;
FieldReader read_mirrors;
FieldReader read_no_proxy;
FieldReader read_registry_credentials;
FieldReader read_resource_limits;
FieldReader read_snapshotter;
