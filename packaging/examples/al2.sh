#!/bin/bash
# shellcheck disable=SC2016 # The placeholders are a template's, not the shell's.
set -euo pipefail

LABELS=team=search,example.com/dialect=al2

/etc/eks/bootstrap.sh demo \
    --apiserver-endpoint '${cluster_endpoint}' \
    --b64-cluster-ca '${cluster_ca}' \
    --dns-cluster-ip 169.254.20.10,10.96.0.10 \
    --use-max-pods false \
    --kubelet-extra-args "--max-pods=58 --node-labels=$LABELS --register-with-taints=dedicated=search:NoSchedule"
