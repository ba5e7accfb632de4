# Alerts on nodeboot's metrics. They expect the job to be called nodeboot, as in scrape.yaml.
groups:
  - name: nodeboot
    rules:
      - alert: NodebootNodeNotReady
        expr: nodeboot_problem == 1 and on (job, instance) nodeboot_ready == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} is not Ready: {{ $labels.code }}{{ with $labels.cause }}/{{ . }}{{ end }}"
          description: "'nodeboot status' on the node has the evidence and the remedy."

      - alert: NodebootProblem
        expr: nodeboot_problem == 1 and on (job, instance) nodeboot_ready == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} is Ready, but has the problem {{ $labels.code }}{{ with $labels.cause }}/{{ . }}{{ end }}"
          description: "'nodeboot status' on the node has the evidence and the remedy."

      # A node may wait for a long time on purpose, as it does in a warm pool.
      - alert: NodebootSlowToJoin
        expr: >-
          nodeboot_ready == 0 and on (job, instance) nodeboot_problems == 0
          unless on (job, instance) nodeboot_phase{phase="waiting"} == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has not been Ready for 10 minutes, and has no known problem"
          description: "Run 'nodeboot doctor' on the node."

      - alert: NodebootReportFailing
        expr: nodeboot_report_failing == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} cannot report by {{ $labels.channel }}"
          description: "'nodeboot status' on the node has the reason."

      - alert: NodebootDown
        expr: up{job="nodeboot"} == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "nodeboot on {{ $labels.instance }} does not answer"
          description: "Check metrics.listen, the firewall, and 'systemctl status nodeboot'."
