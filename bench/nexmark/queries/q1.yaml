# Every bid, with its price in euros.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: nexmark-q1
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [nexmark]
    time: {from: event.time, format: Millis, maxOutOfOrder: 4s}
  steps:
    - name: converted
      filter: event.kind == "bid"
      output: |-
        {"auction": event.bid.auction, "bidder": event.bid.bidder,
         "euros": decimal(event.bid.price) * decimal("0.908"), "time": event.time, "extra": event.bid.extra}
  sink: {topic: nexmark-q1}
