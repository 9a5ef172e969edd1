flow: flow.yaml
tests:
  - name: a total shows early, on time and late, each pane retracting the last
    script:
      - clock: 2024-01-01T12:00:40Z
      - event: {team: red, score: 5, time: 2024-01-01T12:00:20Z}
      - expect: []
      - clock: 2024-01-01T12:01:40Z
      - expect:
          - {key: red, pane: {index: 0, timing: early}, retraction: false, result: {total: 5}}
      - event: {team: red, score: 7, time: 2024-01-01T12:01:30Z}
      - watermark: 2024-01-01T12:02:00Z
      - expect:
          - {retraction: true, result: {total: 5}}
          - {pane: {timing: onTime, final: false}, retraction: false, result: {total: 12}}
      - event: {team: red, score: 9, time: 2024-01-01T12:01:10Z}
      - expect:
          - {retraction: true, result: {total: 12}}
          - {pane: {timing: late}, retraction: false, result: {total: 21}}

  - name: a score more than five minutes late changes nothing and is dead-lettered
    scriptFile: script.jsonl
    expect:
      - {window: {start: 2024-01-01T12:00:00Z}, retraction: false, result: {total: 5}}
      - {window: {start: 2024-01-01T12:00:00Z}, retraction: true, result: {total: 5}}
      - {window: {start: 2024-01-01T12:00:00Z}, retraction: false, result: {total: 12}}
      - {window: {start: 2024-01-01T12:02:00Z}, retraction: false, result: {total: 3}}
      - {window: {start: 2024-01-01T12:02:00Z}, retraction: true, result: {total: 3}}
      - {window: {start: 2024-01-01T12:02:00Z}, retraction: false, result: {total: 7}}
      - {window: {start: 2024-01-01T12:00:00Z}, retraction: true, result: {total: 12}}
      - {window: {start: 2024-01-01T12:00:00Z}, retraction: false, result: {total: 21}}
      - {window: {start: 2024-01-01T12:04:00Z}, retraction: false, result: {total: 8}}
    deadLetters: [Late]

  - name: over a file, each team's window reports once
    inputFile: events.jsonl
    expect:
      - {key: red, window: {end: 2024-01-01T12:02:00Z}, result: {total: 21}}
      - {key: red, window: {end: 2024-01-01T12:04:00Z}, result: {total: 3}}
      - {key: blue, window: {end: 2024-01-01T12:02:00Z}, result: {total: 6}}
      - {key: blue, window: {end: 2024-01-01T12:04:00Z}, result: {total: 1}}
