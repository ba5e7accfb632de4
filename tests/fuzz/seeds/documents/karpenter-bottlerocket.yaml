apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: default
spec:
  role: nodes
  amiSelectorTerms:
    - alias: bottlerocket@latest
  kubelet:
    maxPods: 40
    clusterDNS: [169.254.20.10]
    evictionHard:
      memory.available: 5%
      nodefs.available: 7%
  instanceStorePolicy: RAID0
  userData: |
    [settings.kubernetes]
    registry-qps = 20
