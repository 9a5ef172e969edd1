# A shopper with more than 7 cart adds and no purchase in their last 10 events is hesitating.
# Send them a coupon, and no more than one a day.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: cart-coupon
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [shop-events]
    time: {from: event.time}
  steps:
    - name: hesitating
      key: event.user
      window:
        count: {size: 10, every: 1, timeout: 7d}
      aggregates:
        adds: count().where(event.action == "add")
        purchases: count().where(event.action == "purchase")
      having: result.adds > 7 && result.purchases == 0
    - name: once-a-day
      deduplicate: {by: event.key, within: 1d}
      output: '{"user": event.key, "coupon": "TAKE10", "adds": event.result.adds}'
  sink: {topic: coupons}
