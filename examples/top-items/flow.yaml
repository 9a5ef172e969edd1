# Each order lists several items. Count what each item sold in an hour, across all the workers,
# then bring those counts together under one key to rank the top three.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: top-items
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [orders]
    time: {from: event.time}
  steps:
    - name: per-item
      flatMap: event.lines
      key: event.item
      window:
        tumbling: {size: 1h}
      aggregates:
        sold: sum(event.quantity)
    - name: ranking
      key: '"all"'
      window:
        tumbling: {size: 1h}
      aggregates:
        top: 'topK({"item": event.key, "sold": event.result.sold}, event.result.sold, 3)'
      output: '{"hour": window.start, "top": result.top}'
  sink: {topic: top-items}
