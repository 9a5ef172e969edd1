apiVersion: mullion.dev/v1alpha1
kind: WindowStore
metadata:
  name: state
  annotations:
    argocd.argoproj.io/sync-wave: '0'
    argocd.argoproj.io/sync-options: Prune=confirm,Delete=false
spec:
  postgres:
    uriSecretRef: { name: state-app, key: uri }
