apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: mullion
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: '-1'
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/mullion.git
    targetRevision: main
    path: charts/mullion
    helm:
      valuesObject:
        image: { repository: registry.example.com/mullion }
        replicas: 2
  destination: { server: https://kubernetes.default.svc, namespace: mullion-system }
  syncPolicy:
    automated: { prune: true, selfHeal: true }
    syncOptions: [CreateNamespace=true]
