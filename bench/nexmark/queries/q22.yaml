# Each bid with the folders of its URL.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: nexmark-q22
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [nexmark]
    time: {from: event.time, format: Millis, maxOutOfOrder: 4s}
  steps:
    - name: folders
      filter: event.kind == "bid"
      output: |-
        cel.bind(parts, event.bid.url.split("/"),
          {"auction": event.bid.auction, "bidder": event.bid.bidder, "price": event.bid.price, "channel": event.bid.channel,
           "dir1": parts[3], "dir2": parts[4], "dir3": parts[5]})
  sink: {topic: nexmark-q22}
