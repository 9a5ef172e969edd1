flow: flow.yaml
tests:
  - name: refunds are taken off, and other types are passed over though they have no time
    events:
      - {type: payment, shop: north, cents: 1200, paidAt: 2024-03-01T09:00:00Z}
      - {type: stock-check, shelf: 4}
      - {type: payment, shop: north, cents: 800, paidAt: 2024-03-01T10:00:00Z}
      - {type: refund, original: {shop: north, cents: 1200}, refundedAt: 1709301600}
    expect:
      - {key: north, window: {start: 2024-03-01T00:00:00Z}, result: {net: 800, refunds: 1}}

  - name: a payment with no time is dead-lettered, and the rest still count
    events:
      - {type: payment, shop: north, cents: 1200}
      - {type: payment, shop: north, cents: 800, paidAt: 2024-03-01T10:00:00Z}
    expect:
      - {key: north, result: {net: 800, refunds: 0}}
    deadLetters: [BadTime]
