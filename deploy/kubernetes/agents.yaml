# What differs between the agents. every-pod.yaml and every-agent.yaml add what they share.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sokuri-spam
  labels: {app.kubernetes.io/component: spam}
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: spam}
  template:
    metadata:
      labels: {app.kubernetes.io/component: spam}
    spec:
      containers:
        - name: sokuri
          args: [worker, spam]
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {cpu: "2", memory: 1Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sokuri-ella
  labels: {app.kubernetes.io/component: ella}
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: ella}
  template:
    metadata:
      labels: {app.kubernetes.io/component: ella}
    spec:
      containers:
        - name: sokuri
          args: [worker, ella]
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {cpu: "2", memory: 1Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sokuri-spell
  labels: {app.kubernetes.io/component: spell}
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: spell}
  template:
    metadata:
      labels: {app.kubernetes.io/component: spell}
    spec:
      containers:
        - name: sokuri
          args: [worker, spell]
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {cpu: "2", memory: 2Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sokuri-pairs
  labels: {app.kubernetes.io/component: pairs}
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: pairs}
  template:
    metadata:
      labels: {app.kubernetes.io/component: pairs}
    spec:
      containers:
        - name: sokuri
          args: [worker, pairs]
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {cpu: "2", memory: 1Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sokuri-spam
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: spam}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sokuri-ella
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: ella}
