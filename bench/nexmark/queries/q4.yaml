# The average winning bid in each category. No auction lasts a second, so the join's bound loses nothing.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: nexmark-q4
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [nexmark]
    time: {from: event.time, format: Millis, maxOutOfOrder: 4s}
  steps:
    - name: bids
      filter: event.kind == "bid"
      output: '{"auction": event.bid.auction, "price": event.bid.price, "time": event.time}'
    - name: auctions
      from: source
      filter: event.kind == "auction"
      output: '{"id": event.auction.id, "expires": event.auction.expires, "category": event.auction.category}'
    - name: offers
      key: event.id
      join: {with: bids, key: event.auction, as: bid, after: 1s, where: event.bid.time <= event.expires}
    - name: winners
      window: {global: {}}
      trigger: {early: {delay: 1s}}
      aggregates: {price: max(event.bid.price), category: max(event.category)}
    - name: categories
      key: event.result.category
      window: {global: {}}
      trigger: {early: {delay: 1s}}
      aggregates: {average: avg(event.result.price)}
      output: '{"category": key, "average": int(result.average)}'
  sink: {topic: nexmark-q4}
