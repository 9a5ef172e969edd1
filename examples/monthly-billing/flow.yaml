# Meters send usage at least once, so some of it comes twice. Drop the repeats, and bill each
# customer by the calendar month in Paris, in exact decimals.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: monthly-billing
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [usage]
    time: {from: event.time, maxOutOfOrder: 1h}
  steps:
    - name: invoices
      key: event.customer
      deduplicate: {by: event.id, within: 3d}
      window:
        calendar: {unit: Month, timeZone: Europe/Paris}
      aggregates:
        lines: count()
        amount: sum(decimal(event.unitPrice) * event.units)
  sink: {topic: invoices}
