{{- if .Values.adapter.enabled }}
{{- $adapter := .Values.adapter }}
{{- $kafka := $adapter.kafka }}
{{- if not $kafka.bootstrapServers }}{{ fail "adapter.kafka.bootstrapServers must name a broker" }}{{ end }}
{{- if not $adapter.allowTopics }}{{ fail "adapter.allowTopics must name the topics that clients may use" }}{{ end }}
{{- if eq (empty $adapter.tokenSecretRef) (not $adapter.allowAnonymous) }}
{{- fail "set either adapter.tokenSecretRef or adapter.allowAnonymous" }}
{{- end }}
{{- /* Each is mounted as a file of that name and passed by the flag --NAME-file. */}}
{{- $files := dict }}
{{- range $name, $ref := dict
  "token" $adapter.tokenSecretRef
  "tls-cert" $adapter.tls.certSecretRef
  "tls-key" $adapter.tls.keySecretRef
  "tls-client-ca" $adapter.tls.clientCaSecretRef
  "kafka-ca" $kafka.tls.caSecretRef
  "kafka-cert" $kafka.tls.certSecretRef
  "kafka-key" $kafka.tls.keySecretRef
  "kafka-username" $kafka.sasl.usernameSecretRef
  "kafka-password" $kafka.sasl.passwordSecretRef }}
{{- if $ref }}{{ $_ := set $files $name $ref }}{{ end }}
{{- end }}
apiVersion: v1
kind: Service
metadata:
  {{- include "mullion.metadata" (list . "adapter") | nindent 2 }}
spec:
  selector:
    {{- include "mullion.selector" (list . "adapter") | nindent 4 }}
  ports:
    - {name: grpc, port: 9090, targetPort: grpc, protocol: TCP}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "mullion.metadata" (list . "adapter") | nindent 2 }}
spec:
  {{- include "mullion.deploymentSpec" (list . "adapter" $adapter) | nindent 2 }}
      automountServiceAccountToken: false
      containers:
        - name: adapter
          {{- include "mullion.container" (list . $adapter) | nindent 10 }}
          args:
            - adapter
            - --listen=0.0.0.0:9090
            - {{ printf "--bootstrap-servers=%s" (join "," $kafka.bootstrapServers) | quote }}
            {{- range $adapter.allowTopics }}
            - {{ printf "--allow-topic=%s" . | quote }}
            {{- end }}
            {{- if $adapter.allowAnonymous }}
            - --no-token
            {{- end }}
            {{- if $kafka.tls.enabled }}
            - --kafka-tls
            {{- end }}
            {{- with $kafka.sasl.mechanism }}
            - --kafka-sasl-mechanism={{ . }}
            {{- end }}
            {{- range $name, $_ := $files }}
            - --{{ $name }}-file=/etc/mullion/{{ $name }}
            {{- end }}
          ports:
            - {name: grpc, containerPort: 9090, protocol: TCP}
          {{- /* The kubelet's gRPC probe cannot speak TLS. */}}
          {{- $probe := ternary "grpc: {port: 9090}" "tcpSocket: {port: grpc}" (empty $adapter.tls.certSecretRef) }}
          startupProbe:
            tcpSocket: {port: grpc}
            periodSeconds: 1
            failureThreshold: 180
          livenessProbe:
            tcpSocket: {port: grpc}
            timeoutSeconds: 5
          readinessProbe:
            {{ $probe }}
            periodSeconds: 3
            timeoutSeconds: 5
      {{- if $files }}
          volumeMounts:
            - {name: secrets, mountPath: /etc/mullion, readOnly: true}
      volumes:
        - name: secrets
          projected:
            sources:
              {{- range $name, $ref := $files }}
              - secret:
                  name: {{ quote $ref.name }}
                  items: [{key: {{ quote $ref.key }}, path: {{ $name }}}]
              {{- end }}
      {{- end }}
{{- end }}
