{{- if .Values.podMonitor.enabled }}
{{- range $component := list "operator" "workers" }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "mullion.metadata" (list $ $component) | nindent 2 }}
    {{- with $.Values.podMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- if eq $component "operator" }}
  selector:
    matchLabels:
      {{- include "mullion.selector" (list $ "operator") | nindent 6 }}
  {{- else }}
  selector:
    matchLabels:
      {{- include "mullion.workerSelector" $ | nindent 6 }}
  namespaceSelector:
    {{- with $.Values.watchNamespaces }}
    matchNames: {{ toJson . }}
    {{- else }}
    any: true
    {{- end }}
  {{- end }}
  podMetricsEndpoints:
    - port: http
      path: /metrics
      interval: {{ $.Values.podMonitor.interval }}
      {{- if eq $component "operator" }}
      # The namespace label of a condition is the flow's, not the operator's.
      honorLabels: true
      {{- end }}
{{- end }}
{{- end }}
