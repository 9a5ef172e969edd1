# An order's parts come as separate messages, each saying how many there are. Gather them
# until all are in, or until ten minutes pass in silence, and send the order on as one message.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: order-parts
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [order-parts]
    time: {from: event.time}
  steps:
    - name: gather
      key: event.order
      window:
        until:
          condition: result.parts >= event.of
          timeout: 10m
      aggregates:
        parts: countDistinct(event.part)
        items: collect(event.item)
      output: '{"order": key, "items": result.items, "complete": pane.closedBy == "condition"}'
  sink: {topic: orders}
