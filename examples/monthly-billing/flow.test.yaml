flow: flow.yaml
tests:
  - name: a repeat is billed once, and the sum has no rounding error
    events:
      - {id: a, customer: c1, units: 1, unitPrice: "0.11", time: 2024-03-05T08:00:00Z}
      - {id: b, customer: c1, units: 3, unitPrice: "0.07", time: 2024-03-06T08:00:00Z}
      - {id: b, customer: c1, units: 3, unitPrice: "0.07", time: 2024-03-06T08:00:00Z}
    expect:
      - {key: c1, result: {lines: 2, amount: "0.32"}}

  - name: the month ends at midnight in Paris, on summer time
    events:
      - {id: a, customer: c1, units: 1, unitPrice: "19.99", time: 2024-03-31T21:59:59Z}
      - {id: b, customer: c1, units: 2, unitPrice: "19.99", time: 2024-03-31T22:00:00Z}
    expect:
      - {window: {start: 2024-02-29T23:00:00Z, end: 2024-03-31T22:00:00Z}, result: {amount: "19.99"}}
      - {window: {start: 2024-03-31T22:00:00Z, end: 2024-04-30T22:00:00Z}, result: {amount: "39.98"}}
