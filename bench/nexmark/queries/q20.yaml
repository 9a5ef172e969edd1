# Each bid in one category, with its auction. The join is bounded, which the original is not.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: nexmark-q20
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [nexmark]
    time: {from: event.time, format: Millis, maxOutOfOrder: 4s}
  steps:
    - name: auctions
      filter: event.kind == "auction" && event.auction.category == 10
      output: 'event.auction + {"time": event.time}'
    - name: bids
      from: source
      filter: event.kind == "bid"
      output: 'event.bid + {"time": event.time}'
    - name: listed
      key: event.auction
      join: {with: auctions, key: event.id, as: lot, before: 10s, after: 1s}
      output: |-
        {"auction": event.auction, "bidder": event.bidder, "price": event.price, "channel": event.channel,
         "url": event.url, "time": event.time, "extra": event.extra, "item": event.lot.item,
         "description": event.lot.description, "initialBid": event.lot.initialBid, "reserve": event.lot.reserve,
         "expires": event.lot.expires, "seller": event.lot.seller, "category": event.lot.category,
         "auctionTime": event.lot.time, "auctionExtra": event.lot.extra}
  sink: {topic: nexmark-q20}
