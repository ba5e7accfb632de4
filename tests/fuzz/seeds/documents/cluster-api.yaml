apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata:
  name: workers
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          name: '{{ ds.meta_data["local_hostname"] }}'
          kubeletExtraArgs:
            cloud-provider: external
            node-labels: team=search
      files:
        - path: /etc/default/kubelet
          content: |
            KUBELET_EXTRA_ARGS=--max-pods=40
      preKubeadmCommands:
        - swapoff -a
