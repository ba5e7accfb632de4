/* The entry points that dialect.c has in its table. */
#pragma once

#include "nodeboot/dialect/dialect.h"

/* The scripts of one source, which share a disk. */
typedef struct Scripts Scripts;

void nodeadm_read(Reading *reading, const Source *source);
void bottlerocket_read(Reading *reading, const Source *source);
void ignition_read(Reading *reading, const Source *source);
void join_configuration_read(Reading *reading, const Source *source);
void windows_read(Reading *reading, const Source *source);

/* False if the parts are no stub of Cluster API's provider for AWS. */
bool secret_stub_read(Reading *reading, const Parts *parts);

Scripts *scripts_new(Reading *reading);
/* `cloud_config` is NULL for a script. */
void scripts_add(Scripts *scripts, const Source *source, Doc *cloud_config);
void scripts_add_shell(Scripts *scripts, const Source *source);
void scripts_add_cloud_config(Scripts *scripts, const Source *source);
/* Follows them all in cloud-init's order. A call's layer takes the position of the part that made
 * the call. */
void scripts_finish(Scripts *scripts);

/* Takes note of the programs that a script or a template names outside its comments. */
void reading_notice_programs(Reading *reading, Bytes text);
/* Adds an empty layer, which makes `dialect` a candidate for the primary dialect. */
Layer *reading_add_layer(Reading *reading, const Dialect *dialect, Origin origin);
/* A file that reaches the node by another way. NULL until it has, and the node then waits for it.
 */
const Source *reading_delivered(Reading *reading, const Doc *path);
