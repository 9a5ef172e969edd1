# Each day's bids, bidders and auctions so far, in three bands of prices.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: nexmark-q15
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [nexmark]
    time: {from: event.time, format: Millis, maxOutOfOrder: 4s}
  steps:
    - name: days
      filter: event.kind == "bid"
      key: '"all"'
      window: {tumbling: {size: 1d}}
      trigger: {early: {delay: 1s}}
      aggregates:
        allBids: count()
        lowBids: count().where(event.bid.price < 10000)
        middleBids: count().where(event.bid.price >= 10000 && event.bid.price < 1000000)
        highBids: count().where(event.bid.price >= 1000000)
        allBidders: countDistinct(event.bid.bidder)
        lowBidders: countDistinct(event.bid.bidder).where(event.bid.price < 10000)
        middleBidders: countDistinct(event.bid.bidder).where(event.bid.price >= 10000 && event.bid.price < 1000000)
        highBidders: countDistinct(event.bid.bidder).where(event.bid.price >= 1000000)
        allAuctions: countDistinct(event.bid.auction)
        lowAuctions: countDistinct(event.bid.auction).where(event.bid.price < 10000)
        middleAuctions: countDistinct(event.bid.auction).where(event.bid.price >= 10000 && event.bid.price < 1000000)
        highAuctions: countDistinct(event.bid.auction).where(event.bid.price >= 1000000)
      output: 'result + {"day": window.start.format("%F")}'
  sink: {topic: nexmark-q15, key: 'window.start.format("%F")'}
