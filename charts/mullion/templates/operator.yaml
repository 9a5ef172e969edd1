{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "mullion.serviceAccount" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "mullion.labels" (list . "operator") | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "mullion.metadata" (list . "operator") | nindent 2 }}
spec:
  {{- include "mullion.deploymentSpec" (list . "operator" .Values) | nindent 2 }}
      serviceAccountName: {{ include "mullion.serviceAccount" . }}
      containers:
        - name: operator
          {{- include "mullion.container" (list . .Values) | nindent 10 }}
          args:
            - operator
            - --host=0.0.0.0
            - --port=8080
            - --lease-name={{ include "mullion.name" . }}-operator
            - --resync={{ .Values.resync }}
            - {{ printf "--worker-image=%s" (.Values.worker.image | default (include "mullion.image" .)) | quote }}
            - --worker-image-pull-policy={{ .Values.image.pullPolicy }}
            {{- range .Values.worker.imagePullSecrets }}
            - {{ printf "--worker-image-pull-secret=%s" .name | quote }}
            {{- end }}
            {{- if .Values.worker.allowImageOverride }}
            - --allow-worker-image
            {{- end }}
            {{- $defaults := dict }}
            {{- range $field := list "resources" "storage" "nodeSelector" "affinity" "tolerations" "topologySpreadConstraints" "priorityClassName" }}
            {{- with get $.Values.worker $field }}{{ $_ := set $defaults $field . }}{{ end }}
            {{- end }}
            {{- with $defaults }}
            - {{ printf "--worker-defaults=%s" (toJson .) | quote }}
            {{- end }}
            {{- /* After helm upgrade --reuse-values these are missing, and the operator's own defaults hold. */}}
            {{- with (.Values.upgrade).concurrency }}
            - --upgrade-concurrency={{ . }}
            {{- end }}
            {{- with (.Values.upgrade).timeout }}
            - --upgrade-timeout={{ . }}
            {{- end }}
            {{- with .Values.autoscalingWindow }}
            - --autoscaling-window={{ . }}
            {{- end }}
            {{- with .Values.reportInterval }}
            - --report-interval={{ . }}
            {{- end }}
            {{- range .Values.watchNamespaces }}
            - --namespace={{ . }}
            {{- end }}
            {{- with .Values.installation }}
            - {{ printf "--installation=%s" . | quote }}
            {{- end }}
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {apiVersion: v1, fieldPath: metadata.name}
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}
          ports:
            - {name: http, containerPort: 8080, protocol: TCP}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 180
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 3
            timeoutSeconds: 5
