{{- define "mullion.watchRules" -}}
- apiGroups: [mullion.dev]
  resources: [aggregationflows, windowstores, kafkaconnections, flowsnapshots]
  verbs: [get, list, watch, patch]
- apiGroups: [mullion.dev]
  resources: [aggregationflows/status, windowstores/status, kafkaconnections/status, flowsnapshots/status]
  verbs: [patch]
# Some clusters ask this of whoever sets an owner reference.
- apiGroups: [mullion.dev]
  resources: [aggregationflows/finalizers, windowstores/finalizers]
  verbs: [update]
- apiGroups: [apps]
  resources: [deployments]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: [get, list, watch, create, patch, delete]
# Those clusters also ask for delete, of whoever changes an owner reference.
- apiGroups: ['']
  resources: [configmaps]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: ['']
  resources: [pods, secrets]
  verbs: [get, list, watch]
- apiGroups: ['']
  resources: [events]
  verbs: [create]
{{- end }}

{{- /* A role and its binding to the operator. Takes (list $ NAME-ENDING NAMESPACE RULES), with no namespace for a ClusterRole. */}}
{{- define "mullion.grant" -}}
{{- $root := index . 0 }}
{{- $namespace := index . 2 }}
{{- $kind := ternary "ClusterRole" "Role" (empty $namespace) }}
{{- $name := printf "%s-%s" (include "mullion.name" $root) (index . 1) }}
{{- $metadata := dict "name" $name "labels" (include "mullion.labels" (list $root "operator") | fromYaml) }}
{{- if $namespace }}{{ $_ := set $metadata "namespace" $namespace }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- index . 3 | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "mullion.serviceAccount" $root }}
    namespace: {{ $root.Release.Namespace | quote }}
{{- end }}

{{- /* A namespace's UID names the installation. */}}
{{- define "mullion.namespaceRule" -}}
- apiGroups: ['']
  resources: [namespaces]
  resourceNames: [{{ quote . }}]
  verbs: [get]
{{- end }}

{{- define "mullion.ownRules" -}}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ include "mullion.name" . }}-operator]
  verbs: [get, update]
{{ include "mullion.namespaceRule" .Release.Namespace }}
{{- end }}

{{- if .Values.rbac.create }}
{{- include "mullion.grant" (list . "election" .Release.Namespace (include "mullion.ownRules" .)) }}
{{- $rules := include "mullion.watchRules" . }}
{{- range .Values.watchNamespaces }}
{{- include "mullion.grant" (list $ "operator" . $rules) }}
{{- else }}
{{- include "mullion.grant" (list $ "operator" "" (printf "%s\n%s" $rules (include "mullion.namespaceRule" "kube-system"))) }}
{{- end }}
{{- end }}
