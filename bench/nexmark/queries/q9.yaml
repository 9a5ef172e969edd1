# Each auction with its winning bid. No auction lasts a second, so the join's bound loses nothing.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: nexmark-q9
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
         "extra": event.bid.extra, "serial": event.serial}
    - name: auctions
      from: source
      filter: event.kind == "auction"
      output: 'event.auction + {"time": event.time}'
    - name: offers
      key: event.id
      join: {with: bids, key: event.auction, as: bid, after: 1s, where: event.bid.time <= event.expires}
    - name: winners
      window: {global: {}}
      trigger: {early: {delay: 1s}}
      aggregates: {best: 'maxBy(event, [event.bid.price, -event.bid.serial])'}
      output: |-
        {"id": result.best.id, "item": result.best.item, "description": result.best.description,
         "initialBid": result.best.initialBid, "reserve": result.best.reserve, "expires": result.best.expires,
         "seller": result.best.seller, "category": result.best.category, "extra": result.best.extra,
         "time": result.best.time, "bidder": result.best.bid.bidder, "price": result.best.bid.price,
         "bidTime": result.best.bid.time, "bidExtra": result.best.bid.extra}
  sink: {topic: nexmark-q9}
