apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: scores-staging
  namespace: argocd
  annotations:
    argocd.argoproj.io/compare-options: ServerSideDiff=true
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/mullion.git
    targetRevision: main
    path: examples/argocd/overlays/staging
  destination: { server: https://kubernetes.default.svc, namespace: scores-staging }
  syncPolicy:
    automated: { prune: true, selfHeal: true }
    syncOptions: [CreateNamespace=true, SkipDryRunOnMissingResource=true]
    retry: { limit: 10 }
