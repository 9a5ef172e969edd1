{{/* Starts every name, and leaves room for the longest ending. */}}
{{- define "mullion.name" -}}
{{- ternary .Release.Name (printf "%s-mullion" .Release.Name) (contains "mullion" .Release.Name) | trunc 54 | trimSuffix "-" -}}
{{- end }}

{{- define "mullion.serviceAccount" -}}
{{- if .Values.serviceAccount.create -}}
{{- .Values.serviceAccount.name | default (printf "%s-operator" (include "mullion.name" .)) | quote -}}
{{- else -}}
{{- required "serviceAccount.name is needed when serviceAccount.create is false" .Values.serviceAccount.name | quote -}}
{{- end -}}
{{- end }}

{{- define "mullion.image" -}}
{{- with .Values.image -}}
{{- if .digest }}{{ .repository }}@{{ .digest }}{{ else }}{{ .repository }}:{{ .tag | default $.Chart.AppVersion }}{{ end -}}
{{- end -}}
{{- end }}

{{/* The next four take (list $ COMPONENT). */}}
{{- define "mullion.selector" -}}
app.kubernetes.io/name: mullion-{{ index . 1 }}
app.kubernetes.io/instance: {{ (index . 0).Release.Name | quote }}
{{- end }}

{{- define "mullion.labels" -}}
{{ include "mullion.selector" . }}
app.kubernetes.io/part-of: mullion
app.kubernetes.io/version: {{ (index . 0).Chart.AppVersion | quote }}
{{- end }}

{{- define "mullion.clusterMetadata" -}}
name: {{ include "mullion.name" (index . 0) }}-{{ index . 1 }}
labels:
  {{- include "mullion.labels" . | nindent 2 }}
{{- end }}

{{- define "mullion.metadata" -}}
namespace: {{ (index . 0).Release.Namespace | quote }}
{{ include "mullion.clusterMetadata" . }}
{{- end }}

{{/* The labels that the operator gives every worker pod. */}}
{{- define "mullion.workerSelector" -}}
app.kubernetes.io/name: mullion-worker
app.kubernetes.io/managed-by: mullion
{{- end }}

{{/* A Deployment's spec up to its containers. Takes (list $ COMPONENT VALUES). */}}
{{- define "mullion.deploymentSpec" -}}
{{- $root := index . 0 }}
{{- $values := index . 2 }}
{{- $selector := include "mullion.selector" . -}}
replicas: {{ $values.replicas }}
selector:
  matchLabels:
    {{- $selector | nindent 4 }}
template:
  metadata:
    labels:
      {{- merge (fromYaml $selector) ($values.podLabels | default dict) | toYaml | nindent 6 }}
    {{- with $values.podAnnotations }}
    annotations:
      {{- toYaml . | nindent 6 }}
    {{- end }}
  spec:
    enableServiceLinks: false
    # The image has a numeric user. Naming none here lets OpenShift choose its own.
    securityContext:
      runAsNonRoot: true
      seccompProfile:
        type: RuntimeDefault
    {{- with $root.Values.imagePullSecrets }}
    imagePullSecrets:
      {{- toYaml . | nindent 6 }}
    {{- end }}
    {{- range $field := list "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" }}
    {{- with get $values $field }}
    {{- dict $field . | toYaml | nindent 4 }}
    {{- end }}
    {{- end }}
    {{- if not $values.affinity }}
    affinity:
      podAntiAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 100
            podAffinityTerm:
              topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels:
                  {{- $selector | nindent 18 }}
    {{- end }}
{{- end }}

{{/* What the two containers share. Takes (list $ VALUES). */}}
{{- define "mullion.container" -}}
image: {{ include "mullion.image" (index . 0) | quote }}
imagePullPolicy: {{ (index . 0).Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
{{- with (index . 1).resources }}
resources:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
