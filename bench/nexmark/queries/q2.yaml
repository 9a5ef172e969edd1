# The bids on some auctions.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: nexmark-q2
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [nexmark]
    time: {from: event.time, format: Millis, maxOutOfOrder: 4s}
  steps:
    - name: chosen
      filter: event.kind == "bid" && event.bid.auction % 123 == 0
      output: '{"auction": event.bid.auction, "price": event.bid.price}'
  sink: {topic: nexmark-q2}
