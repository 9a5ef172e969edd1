# Every bid, with a label from a table of 10,000 rows.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: nexmark-q13
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  sources:
    - name: events
      topics: [nexmark]
      time: {from: event.time, format: Millis, maxOutOfOrder: 4s}
    - name: side
      topics: [nexmark-side]
      table: {key: event.id}
  steps:
    - name: bids
      filter: event.kind == "bid"
      output: |-
        {"auction": event.bid.auction, "bidder": event.bid.bidder, "price": event.bid.price, "time": event.time}
    - name: labelled
      key: event.auction % 10000
      lookup: {with: side, as: side, type: Inner}
      output: |-
        {"auction": event.auction, "bidder": event.bidder, "price": event.price, "time": event.time,
         "label": event.side.label}
  sink: {topic: nexmark-q13}
