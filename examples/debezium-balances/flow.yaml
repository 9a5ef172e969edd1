# Debezium streams a table of invoices. Each change takes back the old row and adds the new one, which keeps
# every customer's balance in a compacted topic. The table needs REPLICA IDENTITY FULL, to send its old rows.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: debezium-balances
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    # The JSON converter, with schemas.enable=false. With schemas, the fields are under event.payload.
    topics: [shop.public.invoices]
    time: {from: event.ts_ms, format: Millis}
  steps:
    - name: balances
      flatMap: '[{"row": event.before, "sign": -1}, {"row": event.after, "sign": 1}]'
      filter: event.row != null
      key: event.row.customer
      window:
        global: {}
      trigger:
        early: {delay: 1s}
      aggregates:
        invoices: sum(event.sign)
        # A NUMERIC(10, 2) column comes as base64.
        balance: sum(decimal(event.row.amount, 2) * event.sign)
      output: result
  sink:
    topic: customer-balances
    key: key
    tombstoneWhen: result.invoices == 0
