- id: nodeboot-check
  name: nodeboot check
  description: Checks the user data of Kubernetes nodes, also in manifests. It needs nodeboot on the path.
  entry: nodeboot check --skip-unrelated
  language: system
  files: '(\.(ya?ml|json|toml|sh|mime|ign)|user[-_]?data)$'
