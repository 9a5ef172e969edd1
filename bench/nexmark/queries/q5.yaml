# The auctions with the most bids in the last ten seconds, every two.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: nexmark-q5
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [nexmark]
    time: {from: event.time, format: Millis, maxOutOfOrder: 4s}
  steps:
    - name: counts
      filter: event.kind == "bid"
      key: event.bid.auction
      window: {sliding: {size: 10s, every: 2s}}
      aggregates: {bids: count()}
      output: '{"auction": key, "bids": result.bids}'
    - name: hottest
      key: '"all"'
      window: {tumbling: {size: 2s}}
      aggregates: {auctions: 'allMaxBy(event, event.bids)'}
    - name: rows
      flatMap: event.result.auctions
      output: 'event + {"end": parent.window.end}'
  sink: {topic: nexmark-q5}
