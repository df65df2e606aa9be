# For a cluster with the Prometheus Operator and Grafana's sidecar, as in kube-prometheus-stack.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: sokuri
resources: [pod-monitor.yaml]
configMapGenerator:
  - name: sokuri-dashboard
    files: [sokuri.json=dashboard.json]
    options:
      disableNameSuffixHash: true
      labels: {grafana_dashboard: "1"}
