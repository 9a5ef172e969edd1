# The bids in a range of prices, with the part of the day and a count of one letter.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: nexmark-q14
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [nexmark]
    time: {from: event.time, format: Millis, maxOutOfOrder: 4s}
  steps:
    - name: described
      filter: |-
        event.kind == "bid" &&
        cel.bind(euros, decimal(event.bid.price) * decimal("0.908"), euros > 1000000 && euros < 50000000)
      output: |-
        {"auction": event.bid.auction, "bidder": event.bid.bidder,
         "euros": decimal(event.bid.price) * decimal("0.908"),
         "partOfDay": cel.bind(h, eventTime.getHours(), h >= 8 && h <= 18 ? "day" : h <= 6 || h >= 20 ? "night" : "other"),
         "time": event.time, "extra": event.bid.extra,
         "cs": size(event.bid.extra) - size(event.bid.extra.replace("c", ""))}
  sink: {topic: nexmark-q14}
