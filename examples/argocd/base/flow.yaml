apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: team-scores
  annotations:
    argocd.argoproj.io/sync-wave: '1'
spec:
  kafka:
    bootstrapServers: [kafka.example.com:9092]
  source:
    topics: [scores]
    time: { from: event.time }
  steps:
    - name: totals
      key: event.team
      window:
        tumbling: { size: 2m }
      aggregates:
        total: sum(event.score)
  sink: { topic: team-totals }
  storeRef: { name: state }
