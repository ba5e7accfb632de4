/* The steps of spec_resolve, in order, and what they share. */
#pragma once

#include "nodeboot/spec/kubelet_tables.h"
#include "nodeboot/spec/spec.h"

void kubelet_config_check(Spec *spec);
void kubelet_flags_check(Spec *spec);
void cluster_resolve(Spec *spec, bool partial);
void network_resolve(Spec *spec);
void node_resolve(Spec *spec);
/* Reports a key that kubelet would refuse. */
bool label_key_check(Spec *spec, const DocEntry *label);
bool is_label_value(const char *text);
/* After `given` is set, so that no conversion takes one instance's values for the user's. */
void metadata_labels_resolve(Spec *spec);
/* Here the primary dialect's defaults come in. */
void kubelet_flags_apply(Spec *spec);
void kubelet_rules_check(Spec *spec);
void kubelet_extras_resolve(Spec *spec);
void runtime_spec_resolve(Spec *spec);
void containerd_resolve(Spec *spec);
void host_settings_check(Spec *spec);
void machine_settings_check(Spec *spec);
void upkeep_check(Spec *spec);

/* kubeadm.c: in place of all the steps above. `layer` is the join's. */
void kubeadm_resolve(Spec *spec, const Layers *layers, const Layer *layer, bool partial);

/* Parts of cluster_resolve. */
void cluster_check_address(Spec *spec);
/* `token` may be NULL. */
void bootstrap_token_check(Spec *spec, const Doc *token);

/* Parts of machine_settings_check. */
void huge_pages_resolve(Spec *spec);
void disks_check(Spec *spec);

/* eks.c */
/* Whether this is an EC2 instance that is given a cluster's name. */
bool eks_is_possible(const Spec *spec);
/* For a node that uses an EKS token: these complete the cluster's details, and then `auth`. */
void eks_resolve_cluster(Spec *spec);
void eks_describe_token(Spec *spec);
/* For a cluster with no known service CIDR. NULL if there is no guess, and EKS has to tell. */
const char *eks_guess_dns(Spec *spec);
/* For a node that has no address of the cluster's family. Off EC2, kubelet picks one itself. */
void eks_require_node_ip(Spec *spec, bool is_ipv6);
/* EKS admits a node under EC2's private DNS name only. False off EC2, where it does nothing. */
bool eks_resolve_node_name(Spec *spec);
/* Whether the instance's network interfaces decide how many pods it holds. */
bool eks_limits_pods(const Spec *spec);
void eks_check_stack_signal(Spec *spec);

/* A list of the DNS cache's address, or NULL if it is off. It takes the DNS addresses so far for
 * its upstreams. */
const Doc *dns_cache_address(Spec *spec);

/* Sets a string that no layer gave. `reason` is its origin. NULL text sets nothing. */
void spec_derive(Spec *spec, Setting setting, const char *text, const char *reason);
/* Reports an error if no layer has the setting. */
void spec_require(Spec *spec, Setting setting, const char *what);
/* Asks for an essential fact. `what` says what is missing, and `key` is its name in --facts. */
void spec_need(Spec *spec, Need need, const char *what, const char *key);
/* For what only stops a real boot, such as the placeholders that published samples have for
 * certificates: an error, but a warning to render and explain. */
Severity spec_boot_severity(const Spec *spec);
/* How the primary dialect's users write a setting. */
const char *spec_spelling(const Spec *spec, Setting setting);
/* Reports a name that this kubelet lacks. True if it should be passed on all the same. */
bool kubelet_report_unknown(Spec *spec, KubeletTable table, const char *name, Origin origin);
/* Drops the gates that would stop this kubelet, and adds those that have to follow the rest. */
void kubelet_gates_check(Spec *spec, Doc *gates);
/* Reports gates of the flags that conflict with those of the config. */
void kubelet_gates_check_together(Spec *spec);
bool kubelet_gate_is_on(const Spec *spec, const char *name);
/* Checks a value, already of the right type, for the config field `path`. Returns it, corrected if
 * need be, or NULL after an error. */
Doc *kubelet_value_check(Spec *spec, const char *path, Doc *value, const char *what);
/* Checks and converts a scalar. NULL after an error. */
Doc *kubelet_scalar_check(Spec *spec, KubeletType type, Doc *value, const char *what);
/* Reports, and returns false for, a name that cannot be a variable's or a file's. */
bool variable_name_check(Findings *findings, const DocEntry *entry);
bool file_name_check(Findings *findings, const DocEntry *entry, const char *what);
/* A name as RFC 1123 has it, in lower case. */
bool is_dns_name(const char *text);
