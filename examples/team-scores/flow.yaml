# Players' scores reach us out of order, some minutes late. Each team's total for every two minutes
# shows early, again when the watermark passes, and again for a straggler, retracting what it replaces.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: team-scores
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [scores]
    time: {from: event.time, maxOutOfOrder: 5s}
  steps:
    - name: totals
      key: event.team
      window:
        tumbling: {size: 2m}
      trigger:
        early: {delay: 1m}
        late: {count: 1}
      allowedLateness: 5m
      accumulation: Retracting
      aggregates:
        total: sum(event.score)
  sink: {topic: team-totals}
