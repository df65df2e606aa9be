apiVersion: v1
kind: Namespace
metadata:
  name: sokuri
  labels:
    pod-security.kubernetes.io/enforce: restricted
