flow: flow.yaml
tests:
  - name: only an hour that beats the one just before it is reported
    events:
      - {symbol: AAA, price: 10, shares: 10, time: 2024-03-01T09:15:00Z}
      - {symbol: AAA, price: 11, shares: 5, time: 2024-03-01T10:05:00Z}
      - {symbol: AAA, price: 12, shares: 5, time: 2024-03-01T10:55:00Z}
      - {symbol: AAA, price: 12, shares: 2, time: 2024-03-01T11:30:00Z}
      # Nothing from 10:00 to 11:00, so there is no hour to beat.
      - {symbol: BBB, price: 50, shares: 1, time: 2024-03-01T09:30:00Z}
      - {symbol: BBB, price: 50, shares: 9, time: 2024-03-01T11:30:00Z}
    expect:
      - {symbol: AAA, until: 2024-03-01T11:00:00Z, before: 100, now: 115}
