# The ten highest bids of each auction, as a row for each place.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: nexmark-q19
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [nexmark]
    time: {from: event.time, format: Millis, maxOutOfOrder: 4s}
  steps:
    - name: highest
      filter: event.kind == "bid"
      key: event.bid.auction
      window: {global: {}}
      trigger: {early: {delay: 1s}}
      aggregates:
        bids: 'topK(event.bid + {"time": event.time}, [event.bid.price, -event.serial], 10)'
    - name: rows
      flatMap: 'event.result.bids.transformList(index, bid, bid + {"place": index + 1})'
      key: '[event.auction, event.place]'
  sink: {topic: nexmark-q19}
