flow: flow.yaml
tests:
  - name: trades that arrive out of order give the right open and close
    inputFile: trades.csv
    stream: true
    expect:
      - {window: {start: 2024-03-01T14:30:00Z}, result: {open: 10.5, high: 11.75, low: 9.5, close: 11, volume: 210}}
      - {window: {start: 2024-03-01T14:31:00Z}, result: {open: 11.25, high: 11.25, low: 11.25, close: 11.25, volume: 5}}
