# Every bid, as it is.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: nexmark-q0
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
  sink: {topic: nexmark-q0}
