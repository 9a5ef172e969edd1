# One topic carries payments, refunds and other events, each with fields of its own and some with no time.
# Keep the first two, bring them to one shape, and give each shop's net takings for the day.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: mixed-events
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [shop-events]
    filter: event.type in ["payment", "refund"]
    time:
      from: coalesce(event.paidAt, event.refundedAt)
  steps:
    - name: one-shape
      output: >-
        event.type == "payment"
          ? {"shop": event.shop, "cents": event.cents}
          : {"shop": event.original.shop, "cents": -event.original.cents}
    - name: takings
      key: event.shop
      window:
        tumbling: {size: 1d}
      aggregates:
        net: sum(event.cents)
        refunds: count().where(event.cents < 0)
  sink: {topic: daily-takings}
