apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: scores-production
resources: [../../base]
patches:
  - target: { kind: AggregationFlow }
    patch: |-
      - { op: add, path: /spec/replicas, value: 3 }
      - { op: add, path: /spec/kafka/topics, value: { replicationFactor: 3 } }
      - { op: add, path: /spec/worker, value: { resources: { requests: { cpu: 500m }, limits: { memory: 2Gi } } } }
