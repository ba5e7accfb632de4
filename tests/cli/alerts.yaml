# For `promtool test rules`.
rule_files:
  - ../../packaging/prometheus/rules.yaml

tests:
  - interval: 1m
    input_series:
      - {series: 'nodeboot_ready{job="nodeboot", instance="broken"}', values: 1 0x20}
      - {series: 'nodeboot_problems{job="nodeboot", instance="broken"}', values: 0 1x20}
      - series: 'nodeboot_problem{job="nodeboot", instance="broken", code="node-not-ready", cause="cni-missing"}'
        values: _ 1x20
      - {series: 'nodeboot_ready{job="nodeboot", instance="full"}', values: 1x20}
      - {series: 'nodeboot_problem{job="nodeboot", instance="full", code="disk-full"}', values: 1x20}
      - {series: 'nodeboot_ready{job="nodeboot", instance="slow"}', values: 0x20}
      - {series: 'nodeboot_problems{job="nodeboot", instance="slow"}', values: 0x20}
      - {series: 'nodeboot_phase{job="nodeboot", instance="slow", phase="waiting"}', values: 0x20}
      - {series: 'nodeboot_ready{job="nodeboot", instance="pooled"}', values: 0x20}
      - {series: 'nodeboot_problems{job="nodeboot", instance="pooled"}', values: 0x20}
      - {series: 'nodeboot_phase{job="nodeboot", instance="pooled", phase="waiting"}', values: 1x20}
      - {series: 'nodeboot_report_failing{job="nodeboot", instance="full", channel="webhook"}', values: 1x20}
      - {series: 'nodeboot_report_failing{job="nodeboot", instance="full", channel="kubernetes"}', values: 0x20}
      - {series: 'up{job="nodeboot", instance="gone"}', values: 0x20}
      - {series: 'up{job="other", instance="gone"}', values: 0x20}
    alert_rule_test:
      - {eval_time: 2m, alertname: NodebootNodeNotReady}
      - eval_time: 4m
        alertname: NodebootNodeNotReady
        exp_alerts:
          - exp_labels: {severity: critical, job: nodeboot, instance: broken, code: node-not-ready, cause: cni-missing}
            exp_annotations:
              summary: "broken is not Ready: node-not-ready/cni-missing"
              description: "'nodeboot status' on the node has the evidence and the remedy."
      - eval_time: 15m
        alertname: NodebootProblem
        exp_alerts:
          - exp_labels: {severity: warning, job: nodeboot, instance: full, code: disk-full}
            exp_annotations:
              summary: full is Ready, but has the problem disk-full
              description: "'nodeboot status' on the node has the evidence and the remedy."
      - eval_time: 15m
        alertname: NodebootSlowToJoin
        exp_alerts:
          - exp_labels: {severity: warning, job: nodeboot, instance: slow}
            exp_annotations:
              summary: slow has not been Ready for 10 minutes, and has no known problem
              description: "Run 'nodeboot doctor' on the node."
      - eval_time: 16m
        alertname: NodebootReportFailing
        exp_alerts:
          - exp_labels: {severity: warning, job: nodeboot, instance: full, channel: webhook}
            exp_annotations:
              summary: full cannot report by webhook
              description: "'nodeboot status' on the node has the reason."
      - eval_time: 15m
        alertname: NodebootDown
        exp_alerts:
          - exp_labels: {severity: warning, job: nodeboot, instance: gone}
            exp_annotations:
              summary: nodeboot on gone does not answer
              description: "Check metrics.listen, the firewall, and 'systemctl status nodeboot'."
