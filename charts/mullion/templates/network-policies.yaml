{{- define "mullion.operatorPeer" -}}
- namespaceSelector:
    matchLabels:
      kubernetes.io/metadata.name: {{ .Release.Namespace | quote }}
  podSelector:
    matchLabels:
      {{- include "mullion.selector" (list . "operator") | nindent 6 }}
{{- end }}

{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "mullion.metadata" (list . "operator") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "mullion.selector" (list . "operator") | nindent 6 }}
  policyTypes: [Ingress]
  {{- with .Values.networkPolicy.metricsFrom }}
  ingress:
    - ports: [{port: http, protocol: TCP}]
      from:
        {{- toYaml . | nindent 8 }}
  {{- end }}
{{- range .Values.networkPolicy.workerNamespaces | default .Values.watchNamespaces }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  namespace: {{ quote . }}
  {{- include "mullion.clusterMetadata" (list $ "workers") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "mullion.workerSelector" $ | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: http, protocol: TCP}]
      from:
        {{- include "mullion.operatorPeer" $ | nindent 8 }}
        {{- with $.Values.networkPolicy.metricsFrom }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
{{- if .Values.adapter.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "mullion.metadata" (list . "adapter") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "mullion.selector" (list . "adapter") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: grpc, protocol: TCP}]
      from:
        {{- include "mullion.operatorPeer" . | nindent 8 }}
        - podSelector:
            matchLabels:
              {{- include "mullion.workerSelector" . | nindent 14 }}
          {{- with .Values.watchNamespaces }}
          namespaceSelector:
            matchExpressions:
              - {key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }}}
          {{- else }}
          namespaceSelector: {}
          {{- end }}
{{- end }}
{{- end }}
