apiVersion: mullion.dev/v1alpha1
kind: WindowStore
metadata: {name: state}
spec:
  kafka: {}
---
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata: {name: departures}
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [flights]
    time: {from: event.date, pattern: '%Y/%m/%d %H:%M', idleAfter: 1h}
  steps:
    - name: daily
      key: event.origin
      window:
        tumbling: {size: 1d}
      aggregates:
        flights: count()
        miles: sum(event.distance)
        worstDelay: max(event.delay)
  sink: {topic: daily-departures}
  storeRef: {name: state}
  replicas: 2
