apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: sokuri-spam-rules
    files: [rules.toml]
    options:
      disableNameSuffixHash: true # so that a change reaches the pods without restarting them
