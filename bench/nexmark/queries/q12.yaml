# Each bidder's bids in ten seconds of the clock.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: nexmark-q12
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [nexmark]
    time: {domain: Processing}
  steps:
    - name: counts
      filter: event.kind == "bid"
      key: event.bid.bidder
      window: {tumbling: {size: 10s}}
      aggregates: {bids: count()}
      output: '{"bidder": key, "bids": result.bids, "start": window.start, "end": window.end}'
  sink: {topic: nexmark-q12}
