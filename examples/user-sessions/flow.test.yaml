flow: flow.yaml
tests:
  - name: a pause of half an hour starts a new visit
    events:
      - {user: u1, page: /, time: 2024-03-01T09:00:00Z}
      - {user: u2, page: /help, time: 2024-03-01T09:01:00Z}
      - {user: u1, page: /shoes, time: 2024-03-01T09:05:00Z}
      - {user: u1, page: /, time: 2024-03-01T09:10:00Z}
      - {user: u1, page: /cart, time: 2024-03-01T09:40:00Z}
    expect:
      - {user: u1, views: 3, pages: 2, entry: /, exit: /, seconds: 600}
      - {user: u1, views: 1, pages: 1, entry: /cart, exit: /cart, seconds: 0}
      - {user: u2, views: 1, seconds: 0}

  - name: a view that arrives out of order joins two visits into one
    script:
      - event: {user: u1, page: /, time: 2024-03-01T09:00:00Z}
      - event: {user: u1, page: /cart, time: 2024-03-01T09:50:00Z}
      - event: {user: u1, page: /shoes, time: 2024-03-01T09:25:00Z}
      - watermark: 2024-03-01T10:19:59Z
      - expect: []
      - watermark: 2024-03-01T10:20:00Z
      - expect:
          - {user: u1, views: 3, entry: /, exit: /cart, seconds: 3000}
