# Uploads are announced as CloudEvents, some structured and some in binary mode, with attributes in headers.
# Total each bucket's bytes by the hour, and publish that as a CloudEvent too.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: cloudevents
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [storage-events]
    filter: coalesce(record.headers.ce_type, event.type) == "com.example.object.created"
    time:
      from: coalesce(record.headers.ce_time, event.time)
  steps:
    - name: uploads
      key: coalesce(record.headers.ce_source, event.source)
      # An id is unique within its source.
      deduplicate:
        by: coalesce(record.headers.ce_id, event.id)
        within: 1h
      window:
        tumbling: {size: 1h}
      aggregates:
        objects: count()
        bytes: sum(coalesce(event.data.size, event.size))
      output: result
  sink:
    topic: storage-usage
    headers:
      content-type: '"application/json"'
      ce_specversion: '"1.0"'
      ce_type: '"com.example.bucket.usage"'
      ce_source: key
      ce_id: string(int(window.start))
      ce_time: window.end
