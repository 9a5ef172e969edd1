apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: scores-production
  namespace: argocd
  annotations:
    argocd.argoproj.io/compare-options: ServerSideDiff=true
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/mullion.git
    targetRevision: main
    path: examples/argocd/overlays/production
  destination: { server: https://kubernetes.default.svc, namespace: scores-production }
  syncPolicy:
    automated: { prune: true, selfHeal: true }
    syncOptions: [CreateNamespace=true, SkipDryRunOnMissingResource=true]
    retry: { limit: 10 }
