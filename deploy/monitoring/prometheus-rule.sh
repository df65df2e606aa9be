#!/bin/sh
# Prints alerts.yml as the Prometheus Operator wants it, for `kubectl apply -f -`.
set -e
cat <<END
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: sokuri
  namespace: sokuri
spec:
END
sed 's/^/  /' "$(dirname "$0")/alerts.yml"
