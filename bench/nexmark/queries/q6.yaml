# The average winning bid of each seller's last ten auctions, in the order in which they opened. A pair has its
# auction's time, so a window of a millisecond holds all of an auction's bids.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: nexmark-q6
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
      output: '{"id": event.auction.id, "expires": event.auction.expires, "seller": event.auction.seller}'
    - name: offers
      key: event.id
      join: {with: bids, key: event.auction, as: bid, after: 1s, where: event.bid.time <= event.expires}
    - name: winners
      window: {tumbling: {size: 1ms}}
      aggregates: {price: max(event.bid.price), seller: max(event.seller)}
      output: result
    - name: sellers
      key: event.seller
      window: {trailing: {count: 10}}
      aggregates: {average: avg(event.price)}
      output: '{"seller": key, "average": int(result.average)}'
  sink: {topic: nexmark-q6}
