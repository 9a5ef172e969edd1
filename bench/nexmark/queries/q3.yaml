# Who sells in one category, in three states. The join is bounded, which the original is not.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: nexmark-q3
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [nexmark]
    time: {from: event.time, format: Millis, maxOutOfOrder: 4s}
  steps:
    - name: people
      filter: event.kind == "person" && event.person.state in ["OR", "ID", "CA"]
      output: |-
        {"id": event.person.id, "name": event.person.name, "city": event.person.city, "state": event.person.state}
    - name: auctions
      from: source
      filter: event.kind == "auction" && event.auction.category == 10
      output: '{"id": event.auction.id, "seller": event.auction.seller}'
    - name: sellers
      key: event.seller
      join: {with: people, key: event.id, as: person, before: 10s, after: 1s}
      output: |-
        {"name": event.person.name, "city": event.person.city, "state": event.person.state, "auction": event.id}
  sink: {topic: nexmark-q3}
