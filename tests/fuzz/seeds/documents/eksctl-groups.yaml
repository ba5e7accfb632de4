apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata:
  name: demo
nodeGroups:
  - name: workers
    amiFamily: Bottlerocket
    bottlerocket: {enableAdminContainer: true, settings: {motd: a}}
    taints: {a: "b:NoSchedule"}
managedNodeGroups:
- {name: a, amiFamily: WindowsServer2022FullContainer, preBootstrapCommands: [dir]}
- {name: b, instanceTypes: [m5.large], labels: {a: b}}
