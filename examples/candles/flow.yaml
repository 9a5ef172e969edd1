# Turn trades into one-minute candles: open, high, low, close and volume.
# Open and close go by when a trade happened, not by when it arrived.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: candles
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [trades]
    time: {from: event.time, maxOutOfOrder: 2s}
  steps:
    - name: candles
      key: event.symbol
      window:
        tumbling: {size: 1m}
      aggregates:
        open: first(event.price)
        high: max(event.price)
        low: min(event.price)
        close: last(event.price)
        volume: sum(event.shares)
  sink: {topic: candles}
