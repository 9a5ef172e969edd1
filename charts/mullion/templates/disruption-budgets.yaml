{{- $replicas := dict "operator" .Values.replicas "adapter" (ternary .Values.adapter.replicas 0 .Values.adapter.enabled) }}
{{- range $component, $count := $replicas }}
{{- if and $.Values.podDisruptionBudget.enabled (gt (int $count) 1) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "mullion.metadata" (list $ $component) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "mullion.selector" (list $ $component) | nindent 6 }}
{{- end }}
{{- end }}
