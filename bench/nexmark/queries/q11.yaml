# The bids in each of a bidder's sessions.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: nexmark-q11
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [nexmark]
    time: {from: event.time, format: Millis, maxOutOfOrder: 4s}
  steps:
    - name: sessions
      filter: event.kind == "bid"
      key: event.bid.bidder
      window: {session: {gap: 10s, mergeTouching: true}}
      aggregates: {bids: count()}
      output: '{"bidder": key, "bids": result.bids, "start": window.start, "end": window.end}'
  sink: {topic: nexmark-q11}
