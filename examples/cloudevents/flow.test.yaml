flow: flow.yaml
tests:
  - name: both modes count alike, a redelivery counts once and other types not at all
    records: true
    script:
      - event: &structured
          specversion: "1.0"
          id: e1
          source: /buckets/photos
          type: com.example.object.created
          time: 2024-03-01T10:05:00Z
          data: {size: 300}
      - event: *structured
      - event: {size: 50}
        headers: &binary
          ce_specversion: "1.0"
          ce_id: e2
          ce_source: /buckets/photos
          ce_type: com.example.object.created
          ce_time: 2024-03-01T11:30:00+01:00
      - event: {size: 300}
        headers: {<<: *binary, ce_id: e3, ce_type: com.example.object.deleted}
      - watermark: end
    expect:
      - key: /buckets/photos
        headers: {ce_specversion: "1.0", ce_source: /buckets/photos, ce_id: "1709287200", ce_time: 2024-03-01T11:00:00Z}
        value: {objects: 2, bytes: 350}
