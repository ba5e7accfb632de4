apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata:
  name: demo
nodeGroups:
  - name: workers
    labels:
      team: search
      name: workers
    taints:
      - {key: dedicated, value: search, effect: NoSchedule}
    maxPodsPerNode: 40
    amiFamily: AmazonLinux2
    overrideBootstrapCommand: |
      #!/bin/bash
      source /var/lib/cloud/scripts/eksctl/bootstrap.helper.sh
      /etc/eks/bootstrap.sh $CLUSTER_NAME --kubelet-extra-args "$KUBELET_EXTRA_ARGS"
