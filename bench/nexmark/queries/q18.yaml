# Each bidder's last bid on each auction.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: nexmark-q18
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [nexmark]
    time: {from: event.time, format: Millis, maxOutOfOrder: 4s}
  steps:
    - name: latest
      filter: event.kind == "bid"
      key: '[event.bid.bidder, event.bid.auction]'
      window: {global: {}}
      trigger: {early: {delay: 1s}}
      aggregates: {bid: 'maxBy(event.bid, event.serial)', time: max(event.time)}
      output: 'result.bid + {"time": result.time}'
  sink: {topic: nexmark-q18}
