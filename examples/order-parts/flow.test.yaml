flow: flow.yaml
tests:
  - name: an order goes out with its last part
    script:
      - event: {order: o1, part: 1, of: 2, item: kettle, time: 2024-03-01T10:00:00Z}
      - event: {order: o2, part: 1, of: 3, item: lamp, time: 2024-03-01T10:00:01Z}
      - expect: []
      - event: {order: o1, part: 2, of: 2, item: mug, time: 2024-03-01T10:00:02Z}
      - expect:
          - {order: o1, items: [kettle, mug], complete: true}

  - name: an order that falls silent goes out incomplete, ten minutes after its last part
    script:
      - clock: 2024-03-01T10:00:00Z
      - event: {order: o2, part: 1, of: 3, item: lamp, time: 2024-03-01T10:00:00Z}
      - clock: 2024-03-01T10:05:00Z
      - event: {order: o2, part: 3, of: 3, item: bulb, time: 2024-03-01T10:05:00Z}
      - clock: 2024-03-01T10:14:59Z
      - expect: []
      - clock: 2024-03-01T10:15:00Z
      - expect:
          - {order: o2, items: [lamp, bulb], complete: false}
