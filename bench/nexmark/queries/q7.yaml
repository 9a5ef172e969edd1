# The highest bids of each ten seconds.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: nexmark-q7
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [nexmark]
    time: {from: event.time, format: Millis, maxOutOfOrder: 4s}
  steps:
    - name: bids
      filter: event.kind == "bid"
      output: |-
        {"auction": event.bid.auction, "bidder": event.bid.bidder, "price": event.bid.price, "time": event.time,
         "extra": event.bid.extra}
    - name: highest
      key: '"all"'
      window: {tumbling: {size: 10s}}
      aggregates: {bids: 'allMaxBy(event, event.price)'}
    - name: rows
      flatMap: event.result.bids
  sink: {topic: nexmark-q7}
