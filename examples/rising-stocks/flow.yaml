# Total each stock's trades by the hour, then look at two hours at a time.
# Report a stock whose total beats the hour before.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: rising-stocks
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [trades]
    time: {from: event.time}
  steps:
    - name: hourly
      key: event.symbol
      window:
        tumbling: {size: 1h}
      aggregates:
        traded: sum(event.price * event.shares)
    - name: rising
      window:
        sliding: {size: 2h, every: 1h}
      aggregates:
        hours: count()
        before: first(event.result.traded)
        now: last(event.result.traded)
      having: result.hours == 2 && result.now > result.before
      output: '{"symbol": key, "until": window.end, "before": result.before, "now": result.now}'
  sink: {topic: rising-stocks}
