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
  sources:
    - name: flights
      topics: [flights]
      time: {from: event.date, pattern: '%Y/%m/%d %H:%M', idleAfter: 1h}
    - name: airports
      topics: [airports]
      table: {key: event.iata}
  steps:
    - name: daily
      key: event.origin
      window:
        tumbling: {size: 1d}
      aggregates:
        flights: count()
        miles: sum(event.distance)
        worstDelay: max(event.delay)
    - name: located
      lookup: {with: airports, as: airport}
  sink: {topic: daily-departures}
  storeRef: {name: state}
  replicas: 2
