flow: flow.yaml
tests:
  - name: each hour ranks its own three best sellers
    events:
      - {time: 2024-03-01T10:05:00Z, lines: [{item: tea, quantity: 2}, {item: mug, quantity: 1}]}
      - {time: 2024-03-01T10:20:00Z, lines: [{item: jam, quantity: 4}, {item: tea, quantity: 3}]}
      - {time: 2024-03-01T10:59:59Z, lines: [{item: oats, quantity: 2}]}
      - {time: 2024-03-01T11:00:00Z, lines: [{item: mug, quantity: 7}]}
    expect:
      - {hour: 2024-03-01T10:00:00Z, top: [{item: tea, sold: 5}, {item: jam, sold: 4}, {item: oats, sold: 2}]}
      - {hour: 2024-03-01T11:00:00Z, top: [{item: mug, sold: 7}]}
