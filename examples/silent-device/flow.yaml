# Devices send a heartbeat every minute. Raise one alert when a device has been silent for five,
# even if every device stops at once: with whenIdle Advance, the watermark goes on by the clock.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: silent-device
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [heartbeats]
    time: {from: event.time, maxOutOfOrder: 30s, whenIdle: Advance}
  steps:
    - name: silence
      key: event.device
      window:
        session: {gap: 5m}
      aggregates:
        lastSeen: max(eventTime)
        battery: last(event.battery)
      output: '{"device": key, "lastSeen": result.lastSeen, "battery": result.battery}'
  sink: {topic: silent-devices}
