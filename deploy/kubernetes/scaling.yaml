# A replica for each `lagThreshold` records that wait, up to one for each partition.
# Never none: an idle ella still learns labels, and an idle pairs still closes conversations.
# Each change rebalances the group, so replicas come after a minute's lag and go one at a time.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: sokuri-spam
spec:
  scaleTargetRef: {name: sokuri-spam}
  minReplicaCount: 2
  maxReplicaCount: 6
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleUp: {stabilizationWindowSeconds: 60}
        scaleDown:
          stabilizationWindowSeconds: 600
          policies: [{type: Pods, value: 1, periodSeconds: 300}]
  triggers:
    - type: kafka
      metadata:
        bootstrapServersFromEnv: SOKURI_KAFKA__BROKERS
        consumerGroup: sokuri-spam
        topic: sms.in
        lagThreshold: "50000"
        offsetResetPolicy: earliest
        version: 2.1.0
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: sokuri-ella
spec:
  scaleTargetRef: {name: sokuri-ella}
  minReplicaCount: 2
  maxReplicaCount: 6
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleUp: {stabilizationWindowSeconds: 60}
        scaleDown:
          stabilizationWindowSeconds: 600
          policies: [{type: Pods, value: 1, periodSeconds: 300}]
  triggers:
    - type: kafka
      metadata:
        bootstrapServersFromEnv: SOKURI_KAFKA__BROKERS
        consumerGroup: sokuri-ella
        topic: sms.uncertain
        lagThreshold: "10000"
        offsetResetPolicy: earliest
        version: 2.1.0
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: sokuri-spell
spec:
  scaleTargetRef: {name: sokuri-spell}
  minReplicaCount: 1
  maxReplicaCount: 6
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleUp: {stabilizationWindowSeconds: 60}
        scaleDown:
          stabilizationWindowSeconds: 600
          policies: [{type: Pods, value: 1, periodSeconds: 300}]
  triggers:
    - type: kafka
      metadata:
        bootstrapServersFromEnv: SOKURI_KAFKA__BROKERS
        consumerGroup: sokuri-spell
        topic: chat.in
        lagThreshold: "10000"
        offsetResetPolicy: earliest
        version: 2.1.0
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: sokuri-pairs
spec:
  scaleTargetRef: {name: sokuri-pairs}
  minReplicaCount: 1
  maxReplicaCount: 6
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleUp: {stabilizationWindowSeconds: 60}
        scaleDown:
          stabilizationWindowSeconds: 600
          policies: [{type: Pods, value: 1, periodSeconds: 300}]
  triggers:
    - type: kafka
      metadata:
        bootstrapServersFromEnv: SOKURI_KAFKA__BROKERS
        consumerGroup: sokuri-pairs
        topic: chat.corrected
        lagThreshold: "20000"
        offsetResetPolicy: earliest
        version: 2.1.0
