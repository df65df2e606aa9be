apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: sokuri
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: sokuri}
  jobLabel: app.kubernetes.io/name
  podMetricsEndpoints:
    - port: metrics
      interval: 15s
