apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: scores-staging
resources: [../../base]
patches:
  - target: { kind: AggregationFlow }
    patch: |-
      - { op: replace, path: /spec/sink/topic, value: team-totals-staging }
      - { op: add, path: /spec/deletionPolicy, value: Delete }
