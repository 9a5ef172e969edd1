# The people who opened an auction in the ten seconds in which they joined.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: nexmark-q8
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [nexmark]
    time: {from: event.time, format: Millis, maxOutOfOrder: 4s}
  steps:
    - name: newcomers
      filter: event.kind in ["person", "auction"]
      key: coalesce(event.person.id, event.auction.seller)
      window: {tumbling: {size: 10s}}
      aggregates: {name: max(event.person.name), auctions: count(event.auction.id)}
      having: result.name != null && result.auctions > 0
      output: '{"person": key, "name": result.name, "start": window.start}'
  sink: {topic: nexmark-q8}
