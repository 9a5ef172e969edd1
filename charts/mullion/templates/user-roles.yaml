{{- if and .Values.rbac.create .Values.rbac.aggregateRoles }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "mullion.clusterMetadata" (list . "view") | nindent 2 }}
    rbac.authorization.k8s.io/aggregate-to-view: 'true'
rules:
  - apiGroups: [mullion.dev]
    resources: [aggregationflows, windowstores, kafkaconnections, flowsnapshots]
    verbs: [get, list, watch]
  - apiGroups: [mullion.dev]
    resources: [aggregationflows/status, aggregationflows/scale, windowstores/status, kafkaconnections/status, flowsnapshots/status]
    verbs: [get]
---
# Status is the operator's record of what it made and may delete, so no user role writes it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "mullion.clusterMetadata" (list . "edit") | nindent 2 }}
    rbac.authorization.k8s.io/aggregate-to-edit: 'true'
rules:
  - apiGroups: [mullion.dev]
    resources: [aggregationflows, windowstores, kafkaconnections, flowsnapshots]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [mullion.dev]
    resources: [aggregationflows/scale]
    verbs: [get, update, patch]
{{- end }}
