apiVersion: 1
providers:
  - name: Sokuri
    type: file
    options:
      path: /etc/grafana/dashboards
