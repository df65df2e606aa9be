apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-pod
spec:
  template:
    spec:
      automountServiceAccountToken: false
      # The variables that they add for the sokuri-review Service would read as misspelt settings.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: sokuri
          image: sokuri
          envFrom:
            - configMapRef: {name: sokuri-settings}
            - secretRef: {name: sokuri-secrets}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: spam-rules, mountPath: /etc/sokuri, readOnly: true}
      volumes:
        - name: tmp
          emptyDir: {} # for numba's cache, and the review page's queues
        - name: spam-rules
          configMap: {name: sokuri-spam-rules}
