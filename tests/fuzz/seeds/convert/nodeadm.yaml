apiVersion: node.eks.aws/v1alpha1
kind: NodeConfig
spec:
  cluster:
    name: demo
    apiServerEndpoint: https://api.example
    certificateAuthority: Q0E=
    cidr: 10.96.0.0/16
  kubelet:
    config:
      maxPods: 58
      clusterDNS: [169.254.20.10, 10.96.0.10]
    flags:
      - --node-labels=team=search,example.com/dialect=nodeadm
      - --register-with-taints=dedicated=search:NoSchedule
