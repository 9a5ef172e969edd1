# Each auction's bids and prices so far in the day.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: nexmark-q17
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [nexmark]
    time: {from: event.time, format: Millis, maxOutOfOrder: 4s}
  steps:
    - name: auctions
      filter: event.kind == "bid"
      key: event.bid.auction
      window: {tumbling: {size: 1d}}
      trigger: {early: {delay: 1s}}
      aggregates:
        allBids: count()
        lowBids: count().where(event.bid.price < 10000)
        middleBids: count().where(event.bid.price >= 10000 && event.bid.price < 1000000)
        highBids: count().where(event.bid.price >= 1000000)
        lowest: min(event.bid.price)
        highest: max(event.bid.price)
        total: sum(event.bid.price)
      output: 'result + {"auction": key, "day": window.start.format("%F"), "average": int(result.total / result.allBids)}'
  sink: {topic: nexmark-q17, key: '[key, window.start.format("%F")]'}
