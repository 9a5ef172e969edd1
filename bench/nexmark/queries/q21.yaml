# Each bid with its channel's id, from the channel's name or else from the URL.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: nexmark-q21
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [nexmark]
    time: {from: event.time, format: Millis, maxOutOfOrder: 4s}
  steps:
    - name: identified
      filter: event.kind == "bid"
      output: |-
        {"auction": event.bid.auction, "bidder": event.bid.bidder, "price": event.bid.price, "channel": event.bid.channel,
         "channelId": coalesce(
           {"apple": "0", "google": "1", "facebook": "2", "baidu": "3"}[event.bid.channel.lowerAscii()],
           regex.extract(event.bid.url, "(?:&|^)channel_id=([^&]*)"))}
    - name: known
      filter: event.channelId != null
  sink: {topic: nexmark-q21}
