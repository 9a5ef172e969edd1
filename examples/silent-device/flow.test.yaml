flow: flow.yaml
tests:
  - name: the device that stops is reported once, and the one that goes on is not
    script:
      - event: {device: pump, battery: 4, time: 2024-03-01T10:00:00Z}
      - event: {device: pump, battery: 3, time: 2024-03-01T10:01:00Z}
      - event: {device: valve, battery: 90, time: 2024-03-01T10:01:00Z}
      - event: {device: valve, battery: 90, time: 2024-03-01T10:05:00Z}
      - watermark: 2024-03-01T10:05:59Z
      - expect: []
      - watermark: 2024-03-01T10:06:00Z
      - expect:
          - {device: pump, lastSeen: 2024-03-01T10:01:00Z, battery: 3}
      - watermark: 2024-03-01T10:09:00Z
      - expect: []
