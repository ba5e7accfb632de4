# For nodes with `metrics: {listen: ":9977"}` in nodeboot's settings, and a Prometheus in the cluster.
rule_files:
  - rules.yaml

scrape_configs:
  - job_name: nodeboot
    # This finds the nodes that have registered. To see the others too, put your cloud's discovery
    # in its place, such as ec2_sd_configs.
    kubernetes_sd_configs:
      - role: node
    relabel_configs:
      - source_labels: [__address__]
        regex: (.+):\d+
        replacement: $1:9977
        target_label: __address__
