# The keys that Argo CD's argocd-cm needs. Where Kustomize installs Argo CD, copy this generator
# there and add "behavior: merge".
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: argocd-cm
    namespace: argocd
    files:
      - resource.customizations.health.mullion.dev_AggregationFlow=health.lua
      - resource.customizations.health.mullion.dev_WindowStore=health.lua
      - resource.customizations.health.mullion.dev_KafkaConnection=health.lua
      - resource.customizations.health.mullion.dev_FlowSnapshot=health.lua
    options:
      disableNameSuffixHash: true
      labels:
        app.kubernetes.io/part-of: argocd
