/* The readers that documents.c has in its tables. Each adds its resources to the document. */
#pragma once

#include "json_scan.h"
#include "launch.h"

/* `name` is the manifest's kind and name. */
typedef void ManifestReader(Document *document, const Doc *manifest, const char *name);
ManifestReader karpenter_read, eksctl_read, kubeadm_config_read;

/* False if the JSON is of another kind. */
typedef bool JsonReader(Document *document, JsonPlace top, DocumentOptions options);
JsonReader terraform_read, aws_cli_read;

/* manifest.c */
#define MANIFEST_KEYS "apiVersion kind metadata spec status"
/* Reports the keys that are not among `known`, a list with spaces. A newer release may have them.
 */
void manifest_check_keys(Findings *findings, const Doc *map, const char *what, const char *known);
/* The value at `key` if it is of that kind; NULL if it is not set, or after an error. */
const Doc *manifest_get(Findings *findings, const Doc *map, const char *key, DocKind kind);

/* launch_template.c: an instance or a launch template, whose user data is the string `value`. */
typedef struct {
    const char *name;
    const Doc *value;
    const char *instance_type; /* or NULL */
    bool is_template, has_image, is_sensitive;
    bool is_asked_for;    /* the file has nothing else, so it is checked whatever it holds */
    bool may_be_anything; /* it is only a string, and is passed over unless it is a node's */
} Ec2UserData;
void ec2_user_data_add(Document *document, Ec2UserData given, DocumentOptions options);
