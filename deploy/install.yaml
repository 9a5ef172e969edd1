# Generated from charts/mullion by make crds. Do not edit.
apiVersion: v1
kind: Namespace
metadata:
  name: mullion-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# Source: mullion/templates/operator.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "mullion-operator"
  namespace: "mullion-system"
  labels:
    app.kubernetes.io/name: mullion-operator
    app.kubernetes.io/instance: "mullion"
    app.kubernetes.io/part-of: mullion
    app.kubernetes.io/version: "0.2.0"
---
# Source: mullion/templates/crds.yaml
# Written by "node api/generate.ts" from the schemas in api/. Edit those.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: aggregationflows.mullion.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false
spec:
  group: mullion.dev
  scope: Namespaced
  names:
    kind: AggregationFlow
    listKind: AggregationFlowList
    plural: aggregationflows
    singular: aggregationflow
    shortNames:
      - flow
      - flows
      - aggflow
    categories:
      - mullion
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
        scale:
          specReplicasPath: .spec.replicas
          statusReplicasPath: .status.replicas
          labelSelectorPath: .status.selector
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Producing
          type: string
          jsonPath: .status.conditions[?(@.type=="Producing")].status
        - name: Workers
          type: integer
          jsonPath: .status.readyReplicas
        - name: Output
          type: string
          jsonPath: .status.conditions[?(@.type=="Producing")].reason
          priority: 1
        - name: State
          type: integer
          jsonPath: .status.stateVersion
          priority: 1
        - name: Sink
          type: string
          jsonPath: .status.sinks
          priority: 1
        - name: Store
          type: string
          jsonPath: .spec.storeRef.name
          priority: 1
        - name: Move
          type: string
          jsonPath: .status.move.phase
          priority: 1
        - name: Upgrade
          type: string
          jsonPath: .status.upgrade.phase
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          description: Aggregates Kafka events over windows and writes each result to Kafka exactly once.
          type: object
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              description: What to read, how to aggregate it and where to write the results.
              type: object
              required:
                - kafka
                - steps
              properties:
                kafka:
                  description: The one cluster that holds the source, the sink and the internal topics.
                  type: object
                  properties:
                    connectionRef:
                      description: Takes each setting that is left out here from a KafkaConnection.
                      type: object
                      required:
                        - name
                      properties:
                        name:
                          description: A KafkaConnection in the same namespace.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    bootstrapServers:
                      description: The brokers to ask first.
                      type: array
                      maxItems: 64
                      minItems: 1
                      items:
                        description: A broker.
                        type: string
                        minLength: 1
                        maxLength: 261
                        pattern: ^([-A-Za-z0-9_.]+|\[[0-9A-Fa-f:.]+\]):[0-9]{1,5}$
                    tls:
                      description: Turns TLS on. `{}` verifies the server against the system's authorities.
                      type: object
                      properties:
                        caSecretRef:
                          description: PEM certificates of the authorities to trust, in place of the system's.
                          type: object
                          required:
                            - name
                            - key
                          properties:
                            name:
                              description: The name of a Secret in the same namespace.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            key:
                              description: A key of that Secret.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[-._A-Za-z0-9]+$
                        certSecretRef:
                          description: A PEM client certificate, for mutual TLS.
                          type: object
                          required:
                            - name
                            - key
                          properties:
                            name:
                              description: The name of a Secret in the same namespace.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            key:
                              description: A key of that Secret.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[-._A-Za-z0-9]+$
                        keySecretRef:
                          description: The client certificate's PEM private key.
                          type: object
                          required:
                            - name
                            - key
                          properties:
                            name:
                              description: The name of a Secret in the same namespace.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            key:
                              description: A key of that Secret.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[-._A-Za-z0-9]+$
                        serverName:
                          description: The name to expect in the server's certificate, if it is not the host's.
                          type: string
                          minLength: 1
                          maxLength: 253
                        insecureSkipVerify:
                          description: Accepts any certificate. For trials only.
                          type: boolean
                      x-kubernetes-validations:
                        - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                          message: certSecretRef needs keySecretRef.
                          fieldPath: .certSecretRef
                        - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                          message: keySecretRef needs certSecretRef.
                          fieldPath: .keySecretRef
                    sasl:
                      description: Logs in with SASL.
                      type: object
                      required:
                        - mechanism
                      properties:
                        mechanism:
                          description: The SASL mechanism.
                          type: string
                          enum:
                            - PLAIN
                            - SCRAM-SHA-256
                            - SCRAM-SHA-512
                            - OAUTHBEARER
                        username:
                          description: The user.
                          type: string
                          minLength: 1
                          maxLength: 253
                        usernameSecretRef:
                          description: The user, from a Secret.
                          type: object
                          required:
                            - name
                            - key
                          properties:
                            name:
                              description: The name of a Secret in the same namespace.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            key:
                              description: A key of that Secret.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[-._A-Za-z0-9]+$
                        passwordSecretRef:
                          description: The user's password.
                          type: object
                          required:
                            - name
                            - key
                          properties:
                            name:
                              description: The name of a Secret in the same namespace.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            key:
                              description: A key of that Secret.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[-._A-Za-z0-9]+$
                        oauth:
                          description: The client credentials grant, for OAUTHBEARER.
                          type: object
                          required:
                            - tokenUrl
                            - clientId
                            - clientSecretRef
                          properties:
                            tokenUrl:
                              description: The token endpoint.
                              type: string
                              minLength: 1
                              maxLength: 2048
                              pattern: ^https?://[^/@\s]+(/\S*)?$
                            clientId:
                              description: The OAuth client.
                              type: string
                              minLength: 1
                              maxLength: 253
                            clientSecretRef:
                              description: The OAuth client's secret.
                              type: object
                              required:
                                - name
                                - key
                              properties:
                                name:
                                  description: The name of a Secret in the same namespace.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                key:
                                  description: A key of that Secret.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                  pattern: ^[-._A-Za-z0-9]+$
                            scope:
                              description: The scope to ask for.
                              type: string
                              minLength: 1
                              maxLength: 1024
                            audience:
                              description: The audience to ask for.
                              type: string
                              minLength: 1
                              maxLength: 1024
                            extensions:
                              description: SASL extensions to send with the token, such as logicalCluster.
                              type: object
                              additionalProperties:
                                type: string
                                maxLength: 4096
                              maxProperties: 64
                              x-kubernetes-validations:
                                - rule: self.all(name, name.matches('^[A-Za-z]+$') && name != 'auth')
                                  message: A name must be letters only, and not auth.
                            tls:
                              description: Turns TLS on. `{}` verifies the server against the system's authorities.
                              type: object
                              properties:
                                caSecretRef:
                                  description: PEM certificates of the authorities to trust, in place of the system's.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: The name of a Secret in the same namespace.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    key:
                                      description: A key of that Secret.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[-._A-Za-z0-9]+$
                                certSecretRef:
                                  description: A PEM client certificate, for mutual TLS.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: The name of a Secret in the same namespace.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    key:
                                      description: A key of that Secret.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[-._A-Za-z0-9]+$
                                keySecretRef:
                                  description: The client certificate's PEM private key.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: The name of a Secret in the same namespace.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    key:
                                      description: A key of that Secret.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[-._A-Za-z0-9]+$
                                serverName:
                                  description: The name to expect in the server's certificate, if it is not the host's.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                insecureSkipVerify:
                                  description: Accepts any certificate. For trials only.
                                  type: boolean
                              x-kubernetes-validations:
                                - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                                  message: certSecretRef needs keySecretRef.
                                  fieldPath: .certSecretRef
                                - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                                  message: keySecretRef needs certSecretRef.
                                  fieldPath: .keySecretRef
                      x-kubernetes-validations:
                        - rule: "(has(self.username) ? 1 : 0) + (has(self.usernameSecretRef) ? 1 : 0) <= 1"
                          message: Set at most one of username, usernameSecretRef.
                        - rule: "self.mechanism == 'OAUTHBEARER' ? has(self.oauth) && !has(self.passwordSecretRef) : !has(self.oauth) && has(self.passwordSecretRef) && (has(self.username) || has(self.usernameSecretRef))"
                          message: OAUTHBEARER takes oauth. The other mechanisms take a username and passwordSecretRef.
                    clientId:
                      description: The client id that brokers see, for quotas and logs.
                      type: string
                      minLength: 1
                      maxLength: 253
                    compression:
                      description: "Compresses all that workers write: results, dead letters, shuffles and state. `None` if left out."
                      type: string
                      enum:
                        - None
                        - Gzip
                        - Zstd
                    resourcePrefix:
                      description: Starts the name of every internal topic, group and transaction, so that one prefixed ACL covers them. `mullion.` if left out.
                      type: string
                      minLength: 1
                      maxLength: 64
                      pattern: ^[-A-Za-z0-9_.]+$
                    topics:
                      description: How the topics that a flow needs are made.
                      type: object
                      properties:
                        replicationFactor:
                          description: The broker's default if left out.
                          type: integer
                          minimum: 1
                          maximum: 32767
                        config:
                          description: More settings for the topics that Mullion creates, such as min.insync.replicas.
                          type: object
                          additionalProperties:
                            type: string
                            maxLength: 4096
                          maxProperties: 64
                          x-kubernetes-validations:
                            - rule: "!('cleanup.policy' in self) && !('retention.ms' in self) && !('retention.bytes' in self) && !('unclean.leader.election.enable' in self)"
                              message: Exact results depend on cleanup.policy, retention.ms, retention.bytes, unclean.leader.election.enable, so Mullion sets them. To choose them for the sink or dead letters, create that topic yourself.
                            - rule: "!('max.message.bytes' in self) || self['max.message.bytes'].matches('^[1-9][0-9]{6,9}$')"
                              message: max.message.bytes must be at least 1000000, to hold a state entry.
                        provisioning:
                          description: "`Verify` only checks topics that an administrator has made. `Create` if left out."
                          type: string
                          enum:
                            - Create
                            - Verify
                  x-kubernetes-validations:
                    - rule: has(self.bootstrapServers) || has(self.connectionRef)
                      message: Set at least one of bootstrapServers, connectionRef.
                source:
                  description: The events to read, for a flow with one source. Its name is `source`.
                  type: object
                  required:
                    - topics
                  properties:
                    kafka:
                      description: Another cluster to read from. Sinks and state stay on `spec.kafka`.
                      type: object
                      properties:
                        connectionRef:
                          description: Takes each setting that is left out here from a KafkaConnection.
                          type: object
                          required:
                            - name
                          properties:
                            name:
                              description: A KafkaConnection in the same namespace.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        bootstrapServers:
                          description: The brokers to ask first.
                          type: array
                          maxItems: 64
                          minItems: 1
                          items:
                            description: A broker.
                            type: string
                            minLength: 1
                            maxLength: 261
                            pattern: ^([-A-Za-z0-9_.]+|\[[0-9A-Fa-f:.]+\]):[0-9]{1,5}$
                        tls:
                          description: Turns TLS on. `{}` verifies the server against the system's authorities.
                          type: object
                          properties:
                            caSecretRef:
                              description: PEM certificates of the authorities to trust, in place of the system's.
                              type: object
                              required:
                                - name
                                - key
                              properties:
                                name:
                                  description: The name of a Secret in the same namespace.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                key:
                                  description: A key of that Secret.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                  pattern: ^[-._A-Za-z0-9]+$
                            certSecretRef:
                              description: A PEM client certificate, for mutual TLS.
                              type: object
                              required:
                                - name
                                - key
                              properties:
                                name:
                                  description: The name of a Secret in the same namespace.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                key:
                                  description: A key of that Secret.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                  pattern: ^[-._A-Za-z0-9]+$
                            keySecretRef:
                              description: The client certificate's PEM private key.
                              type: object
                              required:
                                - name
                                - key
                              properties:
                                name:
                                  description: The name of a Secret in the same namespace.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                key:
                                  description: A key of that Secret.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                  pattern: ^[-._A-Za-z0-9]+$
                            serverName:
                              description: The name to expect in the server's certificate, if it is not the host's.
                              type: string
                              minLength: 1
                              maxLength: 253
                            insecureSkipVerify:
                              description: Accepts any certificate. For trials only.
                              type: boolean
                          x-kubernetes-validations:
                            - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                              message: certSecretRef needs keySecretRef.
                              fieldPath: .certSecretRef
                            - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                              message: keySecretRef needs certSecretRef.
                              fieldPath: .keySecretRef
                        sasl:
                          description: Logs in with SASL.
                          type: object
                          required:
                            - mechanism
                          properties:
                            mechanism:
                              description: The SASL mechanism.
                              type: string
                              enum:
                                - PLAIN
                                - SCRAM-SHA-256
                                - SCRAM-SHA-512
                                - OAUTHBEARER
                            username:
                              description: The user.
                              type: string
                              minLength: 1
                              maxLength: 253
                            usernameSecretRef:
                              description: The user, from a Secret.
                              type: object
                              required:
                                - name
                                - key
                              properties:
                                name:
                                  description: The name of a Secret in the same namespace.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                key:
                                  description: A key of that Secret.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                  pattern: ^[-._A-Za-z0-9]+$
                            passwordSecretRef:
                              description: The user's password.
                              type: object
                              required:
                                - name
                                - key
                              properties:
                                name:
                                  description: The name of a Secret in the same namespace.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                key:
                                  description: A key of that Secret.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                  pattern: ^[-._A-Za-z0-9]+$
                            oauth:
                              description: The client credentials grant, for OAUTHBEARER.
                              type: object
                              required:
                                - tokenUrl
                                - clientId
                                - clientSecretRef
                              properties:
                                tokenUrl:
                                  description: The token endpoint.
                                  type: string
                                  minLength: 1
                                  maxLength: 2048
                                  pattern: ^https?://[^/@\s]+(/\S*)?$
                                clientId:
                                  description: The OAuth client.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                clientSecretRef:
                                  description: The OAuth client's secret.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: The name of a Secret in the same namespace.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    key:
                                      description: A key of that Secret.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[-._A-Za-z0-9]+$
                                scope:
                                  description: The scope to ask for.
                                  type: string
                                  minLength: 1
                                  maxLength: 1024
                                audience:
                                  description: The audience to ask for.
                                  type: string
                                  minLength: 1
                                  maxLength: 1024
                                extensions:
                                  description: SASL extensions to send with the token, such as logicalCluster.
                                  type: object
                                  additionalProperties:
                                    type: string
                                    maxLength: 4096
                                  maxProperties: 64
                                  x-kubernetes-validations:
                                    - rule: self.all(name, name.matches('^[A-Za-z]+$') && name != 'auth')
                                      message: A name must be letters only, and not auth.
                                tls:
                                  description: Turns TLS on. `{}` verifies the server against the system's authorities.
                                  type: object
                                  properties:
                                    caSecretRef:
                                      description: PEM certificates of the authorities to trust, in place of the system's.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    certSecretRef:
                                      description: A PEM client certificate, for mutual TLS.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    keySecretRef:
                                      description: The client certificate's PEM private key.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    serverName:
                                      description: The name to expect in the server's certificate, if it is not the host's.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                    insecureSkipVerify:
                                      description: Accepts any certificate. For trials only.
                                      type: boolean
                                  x-kubernetes-validations:
                                    - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                                      message: certSecretRef needs keySecretRef.
                                      fieldPath: .certSecretRef
                                    - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                                      message: keySecretRef needs certSecretRef.
                                      fieldPath: .keySecretRef
                          x-kubernetes-validations:
                            - rule: "(has(self.username) ? 1 : 0) + (has(self.usernameSecretRef) ? 1 : 0) <= 1"
                              message: Set at most one of username, usernameSecretRef.
                            - rule: "self.mechanism == 'OAUTHBEARER' ? has(self.oauth) && !has(self.passwordSecretRef) : !has(self.oauth) && has(self.passwordSecretRef) && (has(self.username) || has(self.usernameSecretRef))"
                              message: OAUTHBEARER takes oauth. The other mechanisms take a username and passwordSecretRef.
                        clientId:
                          description: The client id that brokers see, for quotas and logs.
                          type: string
                          minLength: 1
                          maxLength: 253
                      x-kubernetes-validations:
                        - rule: has(self.bootstrapServers) || has(self.connectionRef)
                          message: Set at least one of bootstrapServers, connectionRef.
                    topics:
                      description: The topics to read, as one stream.
                      type: array
                      maxItems: 64
                      minItems: 1
                      items:
                        description: A topic.
                        type: string
                        minLength: 1
                        maxLength: 249
                        pattern: ^([.]{3,}|[-A-Za-z0-9_.]*[-A-Za-z0-9_][-A-Za-z0-9_.]*)$
                      x-kubernetes-list-type: set
                    format:
                      description: How a record's value is read.
                      type: object
                      default:
                        json: {}
                      properties:
                        json:
                          description: JSON, bare or in a registry's framing.
                          type: object
                        text:
                          description: UTF-8 text.
                          type: object
                        long:
                          description: A whole number in 8 bytes, as Kafka's `LongSerializer` writes it.
                          type: object
                        integer:
                          description: A whole number in 4 bytes, as Kafka's `IntegerSerializer` writes it.
                          type: object
                        avro:
                          description: "Avro: in a registry's framing with `registry`, else bare or in single-object framing."
                          type: object
                          properties:
                            schema:
                              description: The schema, as JSON.
                              type: string
                              minLength: 1
                              maxLength: 262144
                            registry:
                              description: A Confluent-compatible schema registry.
                              type: object
                              required:
                                - url
                              properties:
                                url:
                                  description: The registry's address.
                                  type: string
                                  minLength: 1
                                  maxLength: 2048
                                  pattern: ^https?://[^/@\s]+(/\S*)?$
                                username:
                                  description: The user or API key, for basic authentication.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                passwordSecretRef:
                                  description: The user's password.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: The name of a Secret in the same namespace.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    key:
                                      description: A key of that Secret.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[-._A-Za-z0-9]+$
                                tokenSecretRef:
                                  description: A bearer token.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: The name of a Secret in the same namespace.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    key:
                                      description: A key of that Secret.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[-._A-Za-z0-9]+$
                                tls:
                                  description: Turns TLS on. `{}` verifies the server against the system's authorities.
                                  type: object
                                  properties:
                                    caSecretRef:
                                      description: PEM certificates of the authorities to trust, in place of the system's.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    certSecretRef:
                                      description: A PEM client certificate, for mutual TLS.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    keySecretRef:
                                      description: The client certificate's PEM private key.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    serverName:
                                      description: The name to expect in the server's certificate, if it is not the host's.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                    insecureSkipVerify:
                                      description: Accepts any certificate. For trials only.
                                      type: boolean
                                  x-kubernetes-validations:
                                    - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                                      message: certSecretRef needs keySecretRef.
                                      fieldPath: .certSecretRef
                                    - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                                      message: keySecretRef needs certSecretRef.
                                      fieldPath: .keySecretRef
                              x-kubernetes-validations:
                                - rule: "!has(self.username) || has(self.passwordSecretRef)"
                                  message: username needs passwordSecretRef.
                                  fieldPath: .username
                                - rule: "!has(self.passwordSecretRef) || has(self.username)"
                                  message: passwordSecretRef needs username.
                                  fieldPath: .passwordSecretRef
                                - rule: "(has(self.username) ? 1 : 0) + (has(self.tokenSecretRef) ? 1 : 0) <= 1"
                                  message: Set at most one of username, tokenSecretRef.
                                - rule: "!has(self.tls) || self.url.startsWith('https:')"
                                  message: tls needs an https url.
                                  fieldPath: .tls
                            deadLetterSchemaIds:
                              description: Records with these schema ids are dead-lettered, and the registry is not asked.
                              type: array
                              maxItems: 1000
                              items:
                                description: A schema id.
                                type: integer
                                minimum: 0
                                maximum: 2147483647
                            deadLetterSchemaGuids:
                              description: The same, for records whose header names their schema by its GUID.
                              type: array
                              maxItems: 1000
                              items:
                                description: A schema's GUID.
                                type: string
                                minLength: 1
                                maxLength: 36
                                pattern: ^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$
                          x-kubernetes-validations:
                            - rule: "(has(self.schema) ? 1 : 0) + (has(self.registry) ? 1 : 0) == 1"
                              message: Set exactly one of schema, registry.
                            - rule: "!has(self.deadLetterSchemaIds) || has(self.registry)"
                              message: deadLetterSchemaIds needs registry.
                              fieldPath: .deadLetterSchemaIds
                            - rule: "!has(self.deadLetterSchemaGuids) || has(self.registry)"
                              message: deadLetterSchemaGuids needs registry.
                              fieldPath: .deadLetterSchemaGuids
                        protobuf:
                          description: Protobuf, bare or in a registry's framing.
                          type: object
                          properties:
                            schema:
                              description: The text of a .proto file.
                              type: string
                              minLength: 1
                              maxLength: 262144
                            message:
                              description: The message's name. The schema's first, if left out.
                              type: string
                              minLength: 1
                              maxLength: 253
                            registry:
                              description: A Confluent-compatible schema registry.
                              type: object
                              required:
                                - url
                              properties:
                                url:
                                  description: The registry's address.
                                  type: string
                                  minLength: 1
                                  maxLength: 2048
                                  pattern: ^https?://[^/@\s]+(/\S*)?$
                                username:
                                  description: The user or API key, for basic authentication.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                passwordSecretRef:
                                  description: The user's password.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: The name of a Secret in the same namespace.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    key:
                                      description: A key of that Secret.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[-._A-Za-z0-9]+$
                                tokenSecretRef:
                                  description: A bearer token.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: The name of a Secret in the same namespace.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    key:
                                      description: A key of that Secret.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[-._A-Za-z0-9]+$
                                tls:
                                  description: Turns TLS on. `{}` verifies the server against the system's authorities.
                                  type: object
                                  properties:
                                    caSecretRef:
                                      description: PEM certificates of the authorities to trust, in place of the system's.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    certSecretRef:
                                      description: A PEM client certificate, for mutual TLS.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    keySecretRef:
                                      description: The client certificate's PEM private key.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    serverName:
                                      description: The name to expect in the server's certificate, if it is not the host's.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                    insecureSkipVerify:
                                      description: Accepts any certificate. For trials only.
                                      type: boolean
                                  x-kubernetes-validations:
                                    - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                                      message: certSecretRef needs keySecretRef.
                                      fieldPath: .certSecretRef
                                    - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                                      message: keySecretRef needs certSecretRef.
                                      fieldPath: .keySecretRef
                              x-kubernetes-validations:
                                - rule: "!has(self.username) || has(self.passwordSecretRef)"
                                  message: username needs passwordSecretRef.
                                  fieldPath: .username
                                - rule: "!has(self.passwordSecretRef) || has(self.username)"
                                  message: passwordSecretRef needs username.
                                  fieldPath: .passwordSecretRef
                                - rule: "(has(self.username) ? 1 : 0) + (has(self.tokenSecretRef) ? 1 : 0) <= 1"
                                  message: Set at most one of username, tokenSecretRef.
                                - rule: "!has(self.tls) || self.url.startsWith('https:')"
                                  message: tls needs an https url.
                                  fieldPath: .tls
                            deadLetterSchemaIds:
                              description: Records with these schema ids are dead-lettered, and the registry is not asked.
                              type: array
                              maxItems: 1000
                              items:
                                description: A schema id.
                                type: integer
                                minimum: 0
                                maximum: 2147483647
                            deadLetterSchemaGuids:
                              description: The same, for records whose header names their schema by its GUID.
                              type: array
                              maxItems: 1000
                              items:
                                description: A schema's GUID.
                                type: string
                                minLength: 1
                                maxLength: 36
                                pattern: ^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$
                          x-kubernetes-validations:
                            - rule: "(has(self.schema) ? 1 : 0) + (has(self.registry) ? 1 : 0) == 1"
                              message: Set exactly one of schema, registry.
                            - rule: "!has(self.deadLetterSchemaIds) || has(self.registry)"
                              message: deadLetterSchemaIds needs registry.
                              fieldPath: .deadLetterSchemaIds
                            - rule: "!has(self.deadLetterSchemaGuids) || has(self.registry)"
                              message: deadLetterSchemaGuids needs registry.
                              fieldPath: .deadLetterSchemaGuids
                            - rule: "!has(self.message) || has(self.schema)"
                              message: message needs schema.
                              fieldPath: .message
                      x-kubernetes-validations:
                        - rule: "(has(self.json) ? 1 : 0) + (has(self.text) ? 1 : 0) + (has(self.long) ? 1 : 0) + (has(self.integer) ? 1 : 0) + (has(self.avro) ? 1 : 0) + (has(self.protobuf) ? 1 : 0) == 1"
                          message: Set exactly one of json, text, long, integer, avro, protobuf.
                    keyFormat:
                      description: How a record's key is read.
                      type: object
                      default:
                        text: {}
                      properties:
                        json:
                          description: JSON, bare or in a registry's framing.
                          type: object
                        text:
                          description: UTF-8 text.
                          type: object
                        long:
                          description: A whole number in 8 bytes, as Kafka's `LongSerializer` writes it.
                          type: object
                        integer:
                          description: A whole number in 4 bytes, as Kafka's `IntegerSerializer` writes it.
                          type: object
                        avro:
                          description: "Avro: in a registry's framing with `registry`, else bare or in single-object framing."
                          type: object
                          properties:
                            schema:
                              description: The schema, as JSON.
                              type: string
                              minLength: 1
                              maxLength: 262144
                            registry:
                              description: A Confluent-compatible schema registry.
                              type: object
                              required:
                                - url
                              properties:
                                url:
                                  description: The registry's address.
                                  type: string
                                  minLength: 1
                                  maxLength: 2048
                                  pattern: ^https?://[^/@\s]+(/\S*)?$
                                username:
                                  description: The user or API key, for basic authentication.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                passwordSecretRef:
                                  description: The user's password.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: The name of a Secret in the same namespace.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    key:
                                      description: A key of that Secret.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[-._A-Za-z0-9]+$
                                tokenSecretRef:
                                  description: A bearer token.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: The name of a Secret in the same namespace.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    key:
                                      description: A key of that Secret.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[-._A-Za-z0-9]+$
                                tls:
                                  description: Turns TLS on. `{}` verifies the server against the system's authorities.
                                  type: object
                                  properties:
                                    caSecretRef:
                                      description: PEM certificates of the authorities to trust, in place of the system's.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    certSecretRef:
                                      description: A PEM client certificate, for mutual TLS.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    keySecretRef:
                                      description: The client certificate's PEM private key.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    serverName:
                                      description: The name to expect in the server's certificate, if it is not the host's.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                    insecureSkipVerify:
                                      description: Accepts any certificate. For trials only.
                                      type: boolean
                                  x-kubernetes-validations:
                                    - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                                      message: certSecretRef needs keySecretRef.
                                      fieldPath: .certSecretRef
                                    - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                                      message: keySecretRef needs certSecretRef.
                                      fieldPath: .keySecretRef
                              x-kubernetes-validations:
                                - rule: "!has(self.username) || has(self.passwordSecretRef)"
                                  message: username needs passwordSecretRef.
                                  fieldPath: .username
                                - rule: "!has(self.passwordSecretRef) || has(self.username)"
                                  message: passwordSecretRef needs username.
                                  fieldPath: .passwordSecretRef
                                - rule: "(has(self.username) ? 1 : 0) + (has(self.tokenSecretRef) ? 1 : 0) <= 1"
                                  message: Set at most one of username, tokenSecretRef.
                                - rule: "!has(self.tls) || self.url.startsWith('https:')"
                                  message: tls needs an https url.
                                  fieldPath: .tls
                            deadLetterSchemaIds:
                              description: Records with these schema ids are dead-lettered, and the registry is not asked.
                              type: array
                              maxItems: 1000
                              items:
                                description: A schema id.
                                type: integer
                                minimum: 0
                                maximum: 2147483647
                            deadLetterSchemaGuids:
                              description: The same, for records whose header names their schema by its GUID.
                              type: array
                              maxItems: 1000
                              items:
                                description: A schema's GUID.
                                type: string
                                minLength: 1
                                maxLength: 36
                                pattern: ^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$
                          x-kubernetes-validations:
                            - rule: "(has(self.schema) ? 1 : 0) + (has(self.registry) ? 1 : 0) == 1"
                              message: Set exactly one of schema, registry.
                            - rule: "!has(self.deadLetterSchemaIds) || has(self.registry)"
                              message: deadLetterSchemaIds needs registry.
                              fieldPath: .deadLetterSchemaIds
                            - rule: "!has(self.deadLetterSchemaGuids) || has(self.registry)"
                              message: deadLetterSchemaGuids needs registry.
                              fieldPath: .deadLetterSchemaGuids
                        protobuf:
                          description: Protobuf, bare or in a registry's framing.
                          type: object
                          properties:
                            schema:
                              description: The text of a .proto file.
                              type: string
                              minLength: 1
                              maxLength: 262144
                            message:
                              description: The message's name. The schema's first, if left out.
                              type: string
                              minLength: 1
                              maxLength: 253
                            registry:
                              description: A Confluent-compatible schema registry.
                              type: object
                              required:
                                - url
                              properties:
                                url:
                                  description: The registry's address.
                                  type: string
                                  minLength: 1
                                  maxLength: 2048
                                  pattern: ^https?://[^/@\s]+(/\S*)?$
                                username:
                                  description: The user or API key, for basic authentication.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                passwordSecretRef:
                                  description: The user's password.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: The name of a Secret in the same namespace.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    key:
                                      description: A key of that Secret.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[-._A-Za-z0-9]+$
                                tokenSecretRef:
                                  description: A bearer token.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: The name of a Secret in the same namespace.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    key:
                                      description: A key of that Secret.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[-._A-Za-z0-9]+$
                                tls:
                                  description: Turns TLS on. `{}` verifies the server against the system's authorities.
                                  type: object
                                  properties:
                                    caSecretRef:
                                      description: PEM certificates of the authorities to trust, in place of the system's.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    certSecretRef:
                                      description: A PEM client certificate, for mutual TLS.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    keySecretRef:
                                      description: The client certificate's PEM private key.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    serverName:
                                      description: The name to expect in the server's certificate, if it is not the host's.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                    insecureSkipVerify:
                                      description: Accepts any certificate. For trials only.
                                      type: boolean
                                  x-kubernetes-validations:
                                    - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                                      message: certSecretRef needs keySecretRef.
                                      fieldPath: .certSecretRef
                                    - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                                      message: keySecretRef needs certSecretRef.
                                      fieldPath: .keySecretRef
                              x-kubernetes-validations:
                                - rule: "!has(self.username) || has(self.passwordSecretRef)"
                                  message: username needs passwordSecretRef.
                                  fieldPath: .username
                                - rule: "!has(self.passwordSecretRef) || has(self.username)"
                                  message: passwordSecretRef needs username.
                                  fieldPath: .passwordSecretRef
                                - rule: "(has(self.username) ? 1 : 0) + (has(self.tokenSecretRef) ? 1 : 0) <= 1"
                                  message: Set at most one of username, tokenSecretRef.
                                - rule: "!has(self.tls) || self.url.startsWith('https:')"
                                  message: tls needs an https url.
                                  fieldPath: .tls
                            deadLetterSchemaIds:
                              description: Records with these schema ids are dead-lettered, and the registry is not asked.
                              type: array
                              maxItems: 1000
                              items:
                                description: A schema id.
                                type: integer
                                minimum: 0
                                maximum: 2147483647
                            deadLetterSchemaGuids:
                              description: The same, for records whose header names their schema by its GUID.
                              type: array
                              maxItems: 1000
                              items:
                                description: A schema's GUID.
                                type: string
                                minLength: 1
                                maxLength: 36
                                pattern: ^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$
                          x-kubernetes-validations:
                            - rule: "(has(self.schema) ? 1 : 0) + (has(self.registry) ? 1 : 0) == 1"
                              message: Set exactly one of schema, registry.
                            - rule: "!has(self.deadLetterSchemaIds) || has(self.registry)"
                              message: deadLetterSchemaIds needs registry.
                              fieldPath: .deadLetterSchemaIds
                            - rule: "!has(self.deadLetterSchemaGuids) || has(self.registry)"
                              message: deadLetterSchemaGuids needs registry.
                              fieldPath: .deadLetterSchemaGuids
                            - rule: "!has(self.message) || has(self.schema)"
                              message: message needs schema.
                              fieldPath: .message
                      x-kubernetes-validations:
                        - rule: "(has(self.json) ? 1 : 0) + (has(self.text) ? 1 : 0) + (has(self.long) ? 1 : 0) + (has(self.integer) ? 1 : 0) + (has(self.avro) ? 1 : 0) + (has(self.protobuf) ? 1 : 0) == 1"
                          message: Set exactly one of json, text, long, integer, avro, protobuf.
                    filter:
                      description: Keeps the records for which it is true. It runs before their time is read.
                      type: string
                      minLength: 1
                      maxLength: 8192
                    flatMap:
                      description: Gives a list. Each item becomes an `event` with a time of its own, and the whole is `parent`.
                      type: string
                      minLength: 1
                      maxLength: 8192
                    table:
                      description: Makes each record the new value of a row.
                      type: object
                      properties:
                        key:
                          description: Names the row, and is the key that steps are handed. The record's key, if left out.
                          type: string
                          minLength: 1
                          maxLength: 8192
                        deleteWhen:
                          description: A record for which it is true removes its row, as a tombstone does.
                          type: string
                          minLength: 1
                          maxLength: 8192
                        version:
                          description: A change whose version is lower than its row's is dropped.
                          type: string
                          minLength: 1
                          maxLength: 8192
                        expireAfter:
                          description: Forgets a row this long, by the watermark, after its last change.
                          type: string
                          minLength: 1
                          maxLength: 32
                          pattern: ^([0-9]+(ms|s|m|h|d))+$
                          x-kubernetes-validations:
                            - rule: self.matches('[1-9]')
                              message: It must be longer than zero.
                    startFrom:
                      description: "`Earliest`, `Latest` or an RFC 3339 time. Used only when there is no checkpoint."
                      type: string
                      minLength: 1
                      maxLength: 40
                      default: Earliest
                      pattern: ^(Earliest|Latest|[0-9]{4}-[0-9]{2}-[0-9]{2}[Tt][0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?([Zz]|[+-][0-9]{2}:[0-9]{2}))$
                    stopAt:
                      description: "`Latest` (the end as of the first start) or an RFC 3339 time. There every window fires and the flow completes."
                      type: string
                      minLength: 1
                      maxLength: 40
                      pattern: ^(Latest|[0-9]{4}-[0-9]{2}-[0-9]{2}[Tt][0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?([Zz]|[+-][0-9]{2}:[0-9]{2}))$
                    onDataLoss:
                      description: When records are gone before they were read, the flow stalls, or goes on from what is there and records the gap. `Stall` if left out.
                      type: string
                      enum:
                        - Stall
                        - Skip
                    time:
                      description: Where an event's time comes from, and how the watermark follows it.
                      type: object
                      default: {}
                      properties:
                        domain:
                          description: "`Processing` stamps events with the worker's clock."
                          type: string
                          enum:
                            - Event
                            - Processing
                          default: Event
                        from:
                          description: Gives the event's time. The Kafka record's timestamp, if left out.
                          type: string
                          minLength: 1
                          maxLength: 8192
                        format:
                          description: "`Auto` reads ISO 8601, and epoch numbers whose size leaves one plausible unit."
                          type: string
                          enum:
                            - Auto
                            - Rfc3339
                            - Seconds
                            - Millis
                            - Micros
                            - Nanos
                          default: Auto
                        pattern:
                          description: "The layout of times that no `format` reads, as strftime writes it: `%d/%m/%Y %H:%M:%S`."
                          type: string
                          minLength: 1
                          maxLength: 128
                        timeZone:
                          description: The zone of times that are written without one.
                          type: string
                          minLength: 1
                          maxLength: 64
                          pattern: ^[-+:/A-Za-z0-9_]+$
                          default: UTC
                        maxOutOfOrder:
                          description: How far a partition's watermark trails the highest time seen in it.
                          type: string
                          minLength: 1
                          maxLength: 32
                          pattern: ^([0-9]+(ms|s|m|h|d))+$
                          default: 5s
                        idleAfter:
                          description: A partition that is read to its end and silent this long stops holding the watermark back.
                          type: string
                          minLength: 1
                          maxLength: 32
                          pattern: ^([0-9]+(ms|s|m|h|d))+$
                          default: 1m
                          x-kubernetes-validations:
                            - rule: self.matches('[1-9]')
                              message: It must be longer than zero.
                        whenIdle:
                          description: With every partition idle, the watermark stops, or goes on at the clock's pace.
                          type: string
                          enum:
                            - Hold
                            - Advance
                          default: Hold
                        maxFuture:
                          description: An event further ahead of the clock than this is dead-lettered.
                          type: string
                          minLength: 1
                          maxLength: 32
                          pattern: ^([0-9]+(ms|s|m|h|d))+$
                          default: 1h
                        maxDrift:
                          description: A partition this far ahead of one that has a backlog, or that holds the watermark, waits for it.
                          type: string
                          minLength: 1
                          maxLength: 32
                          pattern: ^([0-9]+(ms|s|m|h|d))+$
                          default: 1h
                          x-kubernetes-validations:
                            - rule: self.matches('[1-9]')
                              message: It must be longer than zero.
                      x-kubernetes-validations:
                        - rule: "!has(self.pattern) || has(self.from) && self.format == 'Auto'"
                          message: pattern needs from, and takes the place of format.
                          fieldPath: .pattern
                        - rule: self.domain != 'Processing' || !has(self.from)
                          message: With domain Processing, time comes from the clock. Remove from, or the domain.
                          fieldPath: .from
                sources:
                  description: Several sources, in place of `source`.
                  type: array
                  maxItems: 16
                  minItems: 1
                  items:
                    description: Events or a table to read.
                    type: object
                    required:
                      - name
                      - topics
                    properties:
                      name:
                        description: Names the source for steps and sinks.
                        type: string
                        minLength: 1
                        maxLength: 63
                        pattern: ^[A-Za-z0-9][-A-Za-z0-9_]*$
                      kafka:
                        description: Another cluster to read from. Sinks and state stay on `spec.kafka`.
                        type: object
                        properties:
                          connectionRef:
                            description: Takes each setting that is left out here from a KafkaConnection.
                            type: object
                            required:
                              - name
                            properties:
                              name:
                                description: A KafkaConnection in the same namespace.
                                type: string
                                minLength: 1
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          bootstrapServers:
                            description: The brokers to ask first.
                            type: array
                            maxItems: 64
                            minItems: 1
                            items:
                              description: A broker.
                              type: string
                              minLength: 1
                              maxLength: 261
                              pattern: ^([-A-Za-z0-9_.]+|\[[0-9A-Fa-f:.]+\]):[0-9]{1,5}$
                          tls:
                            description: Turns TLS on. `{}` verifies the server against the system's authorities.
                            type: object
                            properties:
                              caSecretRef:
                                description: PEM certificates of the authorities to trust, in place of the system's.
                                type: object
                                required:
                                  - name
                                  - key
                                properties:
                                  name:
                                    description: The name of a Secret in the same namespace.
                                    type: string
                                    minLength: 1
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  key:
                                    description: A key of that Secret.
                                    type: string
                                    minLength: 1
                                    maxLength: 253
                                    pattern: ^[-._A-Za-z0-9]+$
                              certSecretRef:
                                description: A PEM client certificate, for mutual TLS.
                                type: object
                                required:
                                  - name
                                  - key
                                properties:
                                  name:
                                    description: The name of a Secret in the same namespace.
                                    type: string
                                    minLength: 1
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  key:
                                    description: A key of that Secret.
                                    type: string
                                    minLength: 1
                                    maxLength: 253
                                    pattern: ^[-._A-Za-z0-9]+$
                              keySecretRef:
                                description: The client certificate's PEM private key.
                                type: object
                                required:
                                  - name
                                  - key
                                properties:
                                  name:
                                    description: The name of a Secret in the same namespace.
                                    type: string
                                    minLength: 1
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  key:
                                    description: A key of that Secret.
                                    type: string
                                    minLength: 1
                                    maxLength: 253
                                    pattern: ^[-._A-Za-z0-9]+$
                              serverName:
                                description: The name to expect in the server's certificate, if it is not the host's.
                                type: string
                                minLength: 1
                                maxLength: 253
                              insecureSkipVerify:
                                description: Accepts any certificate. For trials only.
                                type: boolean
                            x-kubernetes-validations:
                              - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                                message: certSecretRef needs keySecretRef.
                                fieldPath: .certSecretRef
                              - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                                message: keySecretRef needs certSecretRef.
                                fieldPath: .keySecretRef
                          sasl:
                            description: Logs in with SASL.
                            type: object
                            required:
                              - mechanism
                            properties:
                              mechanism:
                                description: The SASL mechanism.
                                type: string
                                enum:
                                  - PLAIN
                                  - SCRAM-SHA-256
                                  - SCRAM-SHA-512
                                  - OAUTHBEARER
                              username:
                                description: The user.
                                type: string
                                minLength: 1
                                maxLength: 253
                              usernameSecretRef:
                                description: The user, from a Secret.
                                type: object
                                required:
                                  - name
                                  - key
                                properties:
                                  name:
                                    description: The name of a Secret in the same namespace.
                                    type: string
                                    minLength: 1
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  key:
                                    description: A key of that Secret.
                                    type: string
                                    minLength: 1
                                    maxLength: 253
                                    pattern: ^[-._A-Za-z0-9]+$
                              passwordSecretRef:
                                description: The user's password.
                                type: object
                                required:
                                  - name
                                  - key
                                properties:
                                  name:
                                    description: The name of a Secret in the same namespace.
                                    type: string
                                    minLength: 1
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  key:
                                    description: A key of that Secret.
                                    type: string
                                    minLength: 1
                                    maxLength: 253
                                    pattern: ^[-._A-Za-z0-9]+$
                              oauth:
                                description: The client credentials grant, for OAUTHBEARER.
                                type: object
                                required:
                                  - tokenUrl
                                  - clientId
                                  - clientSecretRef
                                properties:
                                  tokenUrl:
                                    description: The token endpoint.
                                    type: string
                                    minLength: 1
                                    maxLength: 2048
                                    pattern: ^https?://[^/@\s]+(/\S*)?$
                                  clientId:
                                    description: The OAuth client.
                                    type: string
                                    minLength: 1
                                    maxLength: 253
                                  clientSecretRef:
                                    description: The OAuth client's secret.
                                    type: object
                                    required:
                                      - name
                                      - key
                                    properties:
                                      name:
                                        description: The name of a Secret in the same namespace.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      key:
                                        description: A key of that Secret.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[-._A-Za-z0-9]+$
                                  scope:
                                    description: The scope to ask for.
                                    type: string
                                    minLength: 1
                                    maxLength: 1024
                                  audience:
                                    description: The audience to ask for.
                                    type: string
                                    minLength: 1
                                    maxLength: 1024
                                  extensions:
                                    description: SASL extensions to send with the token, such as logicalCluster.
                                    type: object
                                    additionalProperties:
                                      type: string
                                      maxLength: 4096
                                    maxProperties: 64
                                    x-kubernetes-validations:
                                      - rule: self.all(name, name.matches('^[A-Za-z]+$') && name != 'auth')
                                        message: A name must be letters only, and not auth.
                                  tls:
                                    description: Turns TLS on. `{}` verifies the server against the system's authorities.
                                    type: object
                                    properties:
                                      caSecretRef:
                                        description: PEM certificates of the authorities to trust, in place of the system's.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      certSecretRef:
                                        description: A PEM client certificate, for mutual TLS.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      keySecretRef:
                                        description: The client certificate's PEM private key.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      serverName:
                                        description: The name to expect in the server's certificate, if it is not the host's.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                      insecureSkipVerify:
                                        description: Accepts any certificate. For trials only.
                                        type: boolean
                                    x-kubernetes-validations:
                                      - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                                        message: certSecretRef needs keySecretRef.
                                        fieldPath: .certSecretRef
                                      - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                                        message: keySecretRef needs certSecretRef.
                                        fieldPath: .keySecretRef
                            x-kubernetes-validations:
                              - rule: "(has(self.username) ? 1 : 0) + (has(self.usernameSecretRef) ? 1 : 0) <= 1"
                                message: Set at most one of username, usernameSecretRef.
                              - rule: "self.mechanism == 'OAUTHBEARER' ? has(self.oauth) && !has(self.passwordSecretRef) : !has(self.oauth) && has(self.passwordSecretRef) && (has(self.username) || has(self.usernameSecretRef))"
                                message: OAUTHBEARER takes oauth. The other mechanisms take a username and passwordSecretRef.
                          clientId:
                            description: The client id that brokers see, for quotas and logs.
                            type: string
                            minLength: 1
                            maxLength: 253
                        x-kubernetes-validations:
                          - rule: has(self.bootstrapServers) || has(self.connectionRef)
                            message: Set at least one of bootstrapServers, connectionRef.
                      topics:
                        description: The topics to read, as one stream.
                        type: array
                        maxItems: 64
                        minItems: 1
                        items:
                          description: A topic.
                          type: string
                          minLength: 1
                          maxLength: 249
                          pattern: ^([.]{3,}|[-A-Za-z0-9_.]*[-A-Za-z0-9_][-A-Za-z0-9_.]*)$
                        x-kubernetes-list-type: set
                      format:
                        description: How a record's value is read.
                        type: object
                        default:
                          json: {}
                        properties:
                          json:
                            description: JSON, bare or in a registry's framing.
                            type: object
                          text:
                            description: UTF-8 text.
                            type: object
                          long:
                            description: A whole number in 8 bytes, as Kafka's `LongSerializer` writes it.
                            type: object
                          integer:
                            description: A whole number in 4 bytes, as Kafka's `IntegerSerializer` writes it.
                            type: object
                          avro:
                            description: "Avro: in a registry's framing with `registry`, else bare or in single-object framing."
                            type: object
                            properties:
                              schema:
                                description: The schema, as JSON.
                                type: string
                                minLength: 1
                                maxLength: 262144
                              registry:
                                description: A Confluent-compatible schema registry.
                                type: object
                                required:
                                  - url
                                properties:
                                  url:
                                    description: The registry's address.
                                    type: string
                                    minLength: 1
                                    maxLength: 2048
                                    pattern: ^https?://[^/@\s]+(/\S*)?$
                                  username:
                                    description: The user or API key, for basic authentication.
                                    type: string
                                    minLength: 1
                                    maxLength: 253
                                  passwordSecretRef:
                                    description: The user's password.
                                    type: object
                                    required:
                                      - name
                                      - key
                                    properties:
                                      name:
                                        description: The name of a Secret in the same namespace.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      key:
                                        description: A key of that Secret.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[-._A-Za-z0-9]+$
                                  tokenSecretRef:
                                    description: A bearer token.
                                    type: object
                                    required:
                                      - name
                                      - key
                                    properties:
                                      name:
                                        description: The name of a Secret in the same namespace.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      key:
                                        description: A key of that Secret.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[-._A-Za-z0-9]+$
                                  tls:
                                    description: Turns TLS on. `{}` verifies the server against the system's authorities.
                                    type: object
                                    properties:
                                      caSecretRef:
                                        description: PEM certificates of the authorities to trust, in place of the system's.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      certSecretRef:
                                        description: A PEM client certificate, for mutual TLS.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      keySecretRef:
                                        description: The client certificate's PEM private key.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      serverName:
                                        description: The name to expect in the server's certificate, if it is not the host's.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                      insecureSkipVerify:
                                        description: Accepts any certificate. For trials only.
                                        type: boolean
                                    x-kubernetes-validations:
                                      - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                                        message: certSecretRef needs keySecretRef.
                                        fieldPath: .certSecretRef
                                      - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                                        message: keySecretRef needs certSecretRef.
                                        fieldPath: .keySecretRef
                                x-kubernetes-validations:
                                  - rule: "!has(self.username) || has(self.passwordSecretRef)"
                                    message: username needs passwordSecretRef.
                                    fieldPath: .username
                                  - rule: "!has(self.passwordSecretRef) || has(self.username)"
                                    message: passwordSecretRef needs username.
                                    fieldPath: .passwordSecretRef
                                  - rule: "(has(self.username) ? 1 : 0) + (has(self.tokenSecretRef) ? 1 : 0) <= 1"
                                    message: Set at most one of username, tokenSecretRef.
                                  - rule: "!has(self.tls) || self.url.startsWith('https:')"
                                    message: tls needs an https url.
                                    fieldPath: .tls
                              deadLetterSchemaIds:
                                description: Records with these schema ids are dead-lettered, and the registry is not asked.
                                type: array
                                maxItems: 1000
                                items:
                                  description: A schema id.
                                  type: integer
                                  minimum: 0
                                  maximum: 2147483647
                              deadLetterSchemaGuids:
                                description: The same, for records whose header names their schema by its GUID.
                                type: array
                                maxItems: 1000
                                items:
                                  description: A schema's GUID.
                                  type: string
                                  minLength: 1
                                  maxLength: 36
                                  pattern: ^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$
                            x-kubernetes-validations:
                              - rule: "(has(self.schema) ? 1 : 0) + (has(self.registry) ? 1 : 0) == 1"
                                message: Set exactly one of schema, registry.
                              - rule: "!has(self.deadLetterSchemaIds) || has(self.registry)"
                                message: deadLetterSchemaIds needs registry.
                                fieldPath: .deadLetterSchemaIds
                              - rule: "!has(self.deadLetterSchemaGuids) || has(self.registry)"
                                message: deadLetterSchemaGuids needs registry.
                                fieldPath: .deadLetterSchemaGuids
                          protobuf:
                            description: Protobuf, bare or in a registry's framing.
                            type: object
                            properties:
                              schema:
                                description: The text of a .proto file.
                                type: string
                                minLength: 1
                                maxLength: 262144
                              message:
                                description: The message's name. The schema's first, if left out.
                                type: string
                                minLength: 1
                                maxLength: 253
                              registry:
                                description: A Confluent-compatible schema registry.
                                type: object
                                required:
                                  - url
                                properties:
                                  url:
                                    description: The registry's address.
                                    type: string
                                    minLength: 1
                                    maxLength: 2048
                                    pattern: ^https?://[^/@\s]+(/\S*)?$
                                  username:
                                    description: The user or API key, for basic authentication.
                                    type: string
                                    minLength: 1
                                    maxLength: 253
                                  passwordSecretRef:
                                    description: The user's password.
                                    type: object
                                    required:
                                      - name
                                      - key
                                    properties:
                                      name:
                                        description: The name of a Secret in the same namespace.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      key:
                                        description: A key of that Secret.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[-._A-Za-z0-9]+$
                                  tokenSecretRef:
                                    description: A bearer token.
                                    type: object
                                    required:
                                      - name
                                      - key
                                    properties:
                                      name:
                                        description: The name of a Secret in the same namespace.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      key:
                                        description: A key of that Secret.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[-._A-Za-z0-9]+$
                                  tls:
                                    description: Turns TLS on. `{}` verifies the server against the system's authorities.
                                    type: object
                                    properties:
                                      caSecretRef:
                                        description: PEM certificates of the authorities to trust, in place of the system's.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      certSecretRef:
                                        description: A PEM client certificate, for mutual TLS.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      keySecretRef:
                                        description: The client certificate's PEM private key.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      serverName:
                                        description: The name to expect in the server's certificate, if it is not the host's.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                      insecureSkipVerify:
                                        description: Accepts any certificate. For trials only.
                                        type: boolean
                                    x-kubernetes-validations:
                                      - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                                        message: certSecretRef needs keySecretRef.
                                        fieldPath: .certSecretRef
                                      - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                                        message: keySecretRef needs certSecretRef.
                                        fieldPath: .keySecretRef
                                x-kubernetes-validations:
                                  - rule: "!has(self.username) || has(self.passwordSecretRef)"
                                    message: username needs passwordSecretRef.
                                    fieldPath: .username
                                  - rule: "!has(self.passwordSecretRef) || has(self.username)"
                                    message: passwordSecretRef needs username.
                                    fieldPath: .passwordSecretRef
                                  - rule: "(has(self.username) ? 1 : 0) + (has(self.tokenSecretRef) ? 1 : 0) <= 1"
                                    message: Set at most one of username, tokenSecretRef.
                                  - rule: "!has(self.tls) || self.url.startsWith('https:')"
                                    message: tls needs an https url.
                                    fieldPath: .tls
                              deadLetterSchemaIds:
                                description: Records with these schema ids are dead-lettered, and the registry is not asked.
                                type: array
                                maxItems: 1000
                                items:
                                  description: A schema id.
                                  type: integer
                                  minimum: 0
                                  maximum: 2147483647
                              deadLetterSchemaGuids:
                                description: The same, for records whose header names their schema by its GUID.
                                type: array
                                maxItems: 1000
                                items:
                                  description: A schema's GUID.
                                  type: string
                                  minLength: 1
                                  maxLength: 36
                                  pattern: ^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$
                            x-kubernetes-validations:
                              - rule: "(has(self.schema) ? 1 : 0) + (has(self.registry) ? 1 : 0) == 1"
                                message: Set exactly one of schema, registry.
                              - rule: "!has(self.deadLetterSchemaIds) || has(self.registry)"
                                message: deadLetterSchemaIds needs registry.
                                fieldPath: .deadLetterSchemaIds
                              - rule: "!has(self.deadLetterSchemaGuids) || has(self.registry)"
                                message: deadLetterSchemaGuids needs registry.
                                fieldPath: .deadLetterSchemaGuids
                              - rule: "!has(self.message) || has(self.schema)"
                                message: message needs schema.
                                fieldPath: .message
                        x-kubernetes-validations:
                          - rule: "(has(self.json) ? 1 : 0) + (has(self.text) ? 1 : 0) + (has(self.long) ? 1 : 0) + (has(self.integer) ? 1 : 0) + (has(self.avro) ? 1 : 0) + (has(self.protobuf) ? 1 : 0) == 1"
                            message: Set exactly one of json, text, long, integer, avro, protobuf.
                      keyFormat:
                        description: How a record's key is read.
                        type: object
                        default:
                          text: {}
                        properties:
                          json:
                            description: JSON, bare or in a registry's framing.
                            type: object
                          text:
                            description: UTF-8 text.
                            type: object
                          long:
                            description: A whole number in 8 bytes, as Kafka's `LongSerializer` writes it.
                            type: object
                          integer:
                            description: A whole number in 4 bytes, as Kafka's `IntegerSerializer` writes it.
                            type: object
                          avro:
                            description: "Avro: in a registry's framing with `registry`, else bare or in single-object framing."
                            type: object
                            properties:
                              schema:
                                description: The schema, as JSON.
                                type: string
                                minLength: 1
                                maxLength: 262144
                              registry:
                                description: A Confluent-compatible schema registry.
                                type: object
                                required:
                                  - url
                                properties:
                                  url:
                                    description: The registry's address.
                                    type: string
                                    minLength: 1
                                    maxLength: 2048
                                    pattern: ^https?://[^/@\s]+(/\S*)?$
                                  username:
                                    description: The user or API key, for basic authentication.
                                    type: string
                                    minLength: 1
                                    maxLength: 253
                                  passwordSecretRef:
                                    description: The user's password.
                                    type: object
                                    required:
                                      - name
                                      - key
                                    properties:
                                      name:
                                        description: The name of a Secret in the same namespace.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      key:
                                        description: A key of that Secret.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[-._A-Za-z0-9]+$
                                  tokenSecretRef:
                                    description: A bearer token.
                                    type: object
                                    required:
                                      - name
                                      - key
                                    properties:
                                      name:
                                        description: The name of a Secret in the same namespace.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      key:
                                        description: A key of that Secret.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[-._A-Za-z0-9]+$
                                  tls:
                                    description: Turns TLS on. `{}` verifies the server against the system's authorities.
                                    type: object
                                    properties:
                                      caSecretRef:
                                        description: PEM certificates of the authorities to trust, in place of the system's.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      certSecretRef:
                                        description: A PEM client certificate, for mutual TLS.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      keySecretRef:
                                        description: The client certificate's PEM private key.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      serverName:
                                        description: The name to expect in the server's certificate, if it is not the host's.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                      insecureSkipVerify:
                                        description: Accepts any certificate. For trials only.
                                        type: boolean
                                    x-kubernetes-validations:
                                      - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                                        message: certSecretRef needs keySecretRef.
                                        fieldPath: .certSecretRef
                                      - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                                        message: keySecretRef needs certSecretRef.
                                        fieldPath: .keySecretRef
                                x-kubernetes-validations:
                                  - rule: "!has(self.username) || has(self.passwordSecretRef)"
                                    message: username needs passwordSecretRef.
                                    fieldPath: .username
                                  - rule: "!has(self.passwordSecretRef) || has(self.username)"
                                    message: passwordSecretRef needs username.
                                    fieldPath: .passwordSecretRef
                                  - rule: "(has(self.username) ? 1 : 0) + (has(self.tokenSecretRef) ? 1 : 0) <= 1"
                                    message: Set at most one of username, tokenSecretRef.
                                  - rule: "!has(self.tls) || self.url.startsWith('https:')"
                                    message: tls needs an https url.
                                    fieldPath: .tls
                              deadLetterSchemaIds:
                                description: Records with these schema ids are dead-lettered, and the registry is not asked.
                                type: array
                                maxItems: 1000
                                items:
                                  description: A schema id.
                                  type: integer
                                  minimum: 0
                                  maximum: 2147483647
                              deadLetterSchemaGuids:
                                description: The same, for records whose header names their schema by its GUID.
                                type: array
                                maxItems: 1000
                                items:
                                  description: A schema's GUID.
                                  type: string
                                  minLength: 1
                                  maxLength: 36
                                  pattern: ^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$
                            x-kubernetes-validations:
                              - rule: "(has(self.schema) ? 1 : 0) + (has(self.registry) ? 1 : 0) == 1"
                                message: Set exactly one of schema, registry.
                              - rule: "!has(self.deadLetterSchemaIds) || has(self.registry)"
                                message: deadLetterSchemaIds needs registry.
                                fieldPath: .deadLetterSchemaIds
                              - rule: "!has(self.deadLetterSchemaGuids) || has(self.registry)"
                                message: deadLetterSchemaGuids needs registry.
                                fieldPath: .deadLetterSchemaGuids
                          protobuf:
                            description: Protobuf, bare or in a registry's framing.
                            type: object
                            properties:
                              schema:
                                description: The text of a .proto file.
                                type: string
                                minLength: 1
                                maxLength: 262144
                              message:
                                description: The message's name. The schema's first, if left out.
                                type: string
                                minLength: 1
                                maxLength: 253
                              registry:
                                description: A Confluent-compatible schema registry.
                                type: object
                                required:
                                  - url
                                properties:
                                  url:
                                    description: The registry's address.
                                    type: string
                                    minLength: 1
                                    maxLength: 2048
                                    pattern: ^https?://[^/@\s]+(/\S*)?$
                                  username:
                                    description: The user or API key, for basic authentication.
                                    type: string
                                    minLength: 1
                                    maxLength: 253
                                  passwordSecretRef:
                                    description: The user's password.
                                    type: object
                                    required:
                                      - name
                                      - key
                                    properties:
                                      name:
                                        description: The name of a Secret in the same namespace.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      key:
                                        description: A key of that Secret.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[-._A-Za-z0-9]+$
                                  tokenSecretRef:
                                    description: A bearer token.
                                    type: object
                                    required:
                                      - name
                                      - key
                                    properties:
                                      name:
                                        description: The name of a Secret in the same namespace.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      key:
                                        description: A key of that Secret.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[-._A-Za-z0-9]+$
                                  tls:
                                    description: Turns TLS on. `{}` verifies the server against the system's authorities.
                                    type: object
                                    properties:
                                      caSecretRef:
                                        description: PEM certificates of the authorities to trust, in place of the system's.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      certSecretRef:
                                        description: A PEM client certificate, for mutual TLS.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      keySecretRef:
                                        description: The client certificate's PEM private key.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      serverName:
                                        description: The name to expect in the server's certificate, if it is not the host's.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                      insecureSkipVerify:
                                        description: Accepts any certificate. For trials only.
                                        type: boolean
                                    x-kubernetes-validations:
                                      - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                                        message: certSecretRef needs keySecretRef.
                                        fieldPath: .certSecretRef
                                      - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                                        message: keySecretRef needs certSecretRef.
                                        fieldPath: .keySecretRef
                                x-kubernetes-validations:
                                  - rule: "!has(self.username) || has(self.passwordSecretRef)"
                                    message: username needs passwordSecretRef.
                                    fieldPath: .username
                                  - rule: "!has(self.passwordSecretRef) || has(self.username)"
                                    message: passwordSecretRef needs username.
                                    fieldPath: .passwordSecretRef
                                  - rule: "(has(self.username) ? 1 : 0) + (has(self.tokenSecretRef) ? 1 : 0) <= 1"
                                    message: Set at most one of username, tokenSecretRef.
                                  - rule: "!has(self.tls) || self.url.startsWith('https:')"
                                    message: tls needs an https url.
                                    fieldPath: .tls
                              deadLetterSchemaIds:
                                description: Records with these schema ids are dead-lettered, and the registry is not asked.
                                type: array
                                maxItems: 1000
                                items:
                                  description: A schema id.
                                  type: integer
                                  minimum: 0
                                  maximum: 2147483647
                              deadLetterSchemaGuids:
                                description: The same, for records whose header names their schema by its GUID.
                                type: array
                                maxItems: 1000
                                items:
                                  description: A schema's GUID.
                                  type: string
                                  minLength: 1
                                  maxLength: 36
                                  pattern: ^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$
                            x-kubernetes-validations:
                              - rule: "(has(self.schema) ? 1 : 0) + (has(self.registry) ? 1 : 0) == 1"
                                message: Set exactly one of schema, registry.
                              - rule: "!has(self.deadLetterSchemaIds) || has(self.registry)"
                                message: deadLetterSchemaIds needs registry.
                                fieldPath: .deadLetterSchemaIds
                              - rule: "!has(self.deadLetterSchemaGuids) || has(self.registry)"
                                message: deadLetterSchemaGuids needs registry.
                                fieldPath: .deadLetterSchemaGuids
                              - rule: "!has(self.message) || has(self.schema)"
                                message: message needs schema.
                                fieldPath: .message
                        x-kubernetes-validations:
                          - rule: "(has(self.json) ? 1 : 0) + (has(self.text) ? 1 : 0) + (has(self.long) ? 1 : 0) + (has(self.integer) ? 1 : 0) + (has(self.avro) ? 1 : 0) + (has(self.protobuf) ? 1 : 0) == 1"
                            message: Set exactly one of json, text, long, integer, avro, protobuf.
                      filter:
                        description: Keeps the records for which it is true. It runs before their time is read.
                        type: string
                        minLength: 1
                        maxLength: 8192
                      flatMap:
                        description: Gives a list. Each item becomes an `event` with a time of its own, and the whole is `parent`.
                        type: string
                        minLength: 1
                        maxLength: 8192
                      table:
                        description: Makes each record the new value of a row.
                        type: object
                        properties:
                          key:
                            description: Names the row, and is the key that steps are handed. The record's key, if left out.
                            type: string
                            minLength: 1
                            maxLength: 8192
                          deleteWhen:
                            description: A record for which it is true removes its row, as a tombstone does.
                            type: string
                            minLength: 1
                            maxLength: 8192
                          version:
                            description: A change whose version is lower than its row's is dropped.
                            type: string
                            minLength: 1
                            maxLength: 8192
                          expireAfter:
                            description: Forgets a row this long, by the watermark, after its last change.
                            type: string
                            minLength: 1
                            maxLength: 32
                            pattern: ^([0-9]+(ms|s|m|h|d))+$
                            x-kubernetes-validations:
                              - rule: self.matches('[1-9]')
                                message: It must be longer than zero.
                      startFrom:
                        description: "`Earliest`, `Latest` or an RFC 3339 time. Used only when there is no checkpoint."
                        type: string
                        minLength: 1
                        maxLength: 40
                        default: Earliest
                        pattern: ^(Earliest|Latest|[0-9]{4}-[0-9]{2}-[0-9]{2}[Tt][0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?([Zz]|[+-][0-9]{2}:[0-9]{2}))$
                      stopAt:
                        description: "`Latest` (the end as of the first start) or an RFC 3339 time. There every window fires and the flow completes."
                        type: string
                        minLength: 1
                        maxLength: 40
                        pattern: ^(Latest|[0-9]{4}-[0-9]{2}-[0-9]{2}[Tt][0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?([Zz]|[+-][0-9]{2}:[0-9]{2}))$
                      onDataLoss:
                        description: When records are gone before they were read, the flow stalls, or goes on from what is there and records the gap. `Stall` if left out.
                        type: string
                        enum:
                          - Stall
                          - Skip
                      time:
                        description: Where an event's time comes from, and how the watermark follows it.
                        type: object
                        default: {}
                        properties:
                          domain:
                            description: "`Processing` stamps events with the worker's clock."
                            type: string
                            enum:
                              - Event
                              - Processing
                            default: Event
                          from:
                            description: Gives the event's time. The Kafka record's timestamp, if left out.
                            type: string
                            minLength: 1
                            maxLength: 8192
                          format:
                            description: "`Auto` reads ISO 8601, and epoch numbers whose size leaves one plausible unit."
                            type: string
                            enum:
                              - Auto
                              - Rfc3339
                              - Seconds
                              - Millis
                              - Micros
                              - Nanos
                            default: Auto
                          pattern:
                            description: "The layout of times that no `format` reads, as strftime writes it: `%d/%m/%Y %H:%M:%S`."
                            type: string
                            minLength: 1
                            maxLength: 128
                          timeZone:
                            description: The zone of times that are written without one.
                            type: string
                            minLength: 1
                            maxLength: 64
                            pattern: ^[-+:/A-Za-z0-9_]+$
                            default: UTC
                          maxOutOfOrder:
                            description: How far a partition's watermark trails the highest time seen in it.
                            type: string
                            minLength: 1
                            maxLength: 32
                            pattern: ^([0-9]+(ms|s|m|h|d))+$
                            default: 5s
                          idleAfter:
                            description: A partition that is read to its end and silent this long stops holding the watermark back.
                            type: string
                            minLength: 1
                            maxLength: 32
                            pattern: ^([0-9]+(ms|s|m|h|d))+$
                            default: 1m
                            x-kubernetes-validations:
                              - rule: self.matches('[1-9]')
                                message: It must be longer than zero.
                          whenIdle:
                            description: With every partition idle, the watermark stops, or goes on at the clock's pace.
                            type: string
                            enum:
                              - Hold
                              - Advance
                            default: Hold
                          maxFuture:
                            description: An event further ahead of the clock than this is dead-lettered.
                            type: string
                            minLength: 1
                            maxLength: 32
                            pattern: ^([0-9]+(ms|s|m|h|d))+$
                            default: 1h
                          maxDrift:
                            description: A partition this far ahead of one that has a backlog, or that holds the watermark, waits for it.
                            type: string
                            minLength: 1
                            maxLength: 32
                            pattern: ^([0-9]+(ms|s|m|h|d))+$
                            default: 1h
                            x-kubernetes-validations:
                              - rule: self.matches('[1-9]')
                                message: It must be longer than zero.
                        x-kubernetes-validations:
                          - rule: "!has(self.pattern) || has(self.from) && self.format == 'Auto'"
                            message: pattern needs from, and takes the place of format.
                            fieldPath: .pattern
                          - rule: self.domain != 'Processing' || !has(self.from)
                            message: With domain Processing, time comes from the clock. Remove from, or the domain.
                            fieldPath: .from
                steps:
                  description: Each step feeds the next, unless that says otherwise in `from`.
                  type: array
                  maxItems: 32
                  items:
                    description: "Its parts run in this order: flatMap, filter, key, deduplicate, one of window, lookup, join and scan, having, output."
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        description: Names the step in state, metrics and dead letters.
                        type: string
                        minLength: 1
                        maxLength: 63
                        pattern: ^[A-Za-z0-9][-A-Za-z0-9_]*$
                      from:
                        description: A source or an earlier step, or a list of them to merge. The step before, or else the first source, if left out.
                        x-kubernetes-preserve-unknown-fields: true
                      flatMap:
                        description: Gives a list. Each item becomes an `event`, and the whole is `parent`.
                        type: string
                        minLength: 1
                        maxLength: 8192
                      filter:
                        description: Keeps the events for which it is true.
                        type: string
                        minLength: 1
                        maxLength: 8192
                      key:
                        description: Groups events. If left out, the step keeps the key that it was handed.
                        type: string
                        minLength: 1
                        maxLength: 8192
                      prePartitioned:
                        description: Promises that each key is in one source partition, which saves the shuffle.
                        type: boolean
                      deduplicate:
                        description: Passes the first event of each key and `by` value, and drops repeats.
                        type: object
                        required:
                          - by
                          - within
                        properties:
                          by:
                            description: What makes two events the same.
                            type: string
                            minLength: 1
                            maxLength: 8192
                          within:
                            description: Repeats are dropped until the watermark is this far past the first event.
                            type: string
                            minLength: 1
                            maxLength: 32
                            pattern: ^([0-9]+(ms|s|m|h|d))+$
                            x-kubernetes-validations:
                              - rule: self.matches('[1-9]')
                                message: It must be longer than zero.
                      order:
                        description: The order in which `deduplicate` and count, until and FirstEvent windows take events. `Arrival`, if left out. With `EventTime`, each event waits until the watermark has passed it.
                        type: string
                        enum:
                          - Arrival
                          - EventTime
                      window:
                        description: How a key's events are grouped. Set exactly one kind.
                        type: object
                        properties:
                          tumbling:
                            description: Windows of one size, end to end.
                            type: object
                            required:
                              - size
                            properties:
                              size:
                                description: How long each window lasts.
                                type: string
                                minLength: 1
                                maxLength: 32
                                pattern: ^([0-9]+(ms|s|m|h|d))+$
                                x-kubernetes-validations:
                                  - rule: self.matches('[1-9]')
                                    message: It must be longer than zero.
                              offset:
                                description: Shifts every bound by this much. It may be negative.
                                type: string
                                minLength: 1
                                maxLength: 32
                                pattern: ^-?([0-9]+(ms|s|m|h|d))+$
                              timeZone:
                                description: Aligns windows to wall time in this zone, so a day may last 23 or 25 hours.
                                type: string
                                minLength: 1
                                maxLength: 64
                                pattern: ^[-+:/A-Za-z0-9_]+$
                              align:
                                description: With `FirstEvent`, an event that falls in no open window of its key starts one at its own time.
                                type: string
                                enum:
                                  - Epoch
                                  - FirstEvent
                                default: Epoch
                            x-kubernetes-validations:
                              - rule: self.align != 'FirstEvent' || !(has(self.offset) || has(self.timeZone))
                                message: A window that starts at its first event takes no offset or timeZone.
                          calendar:
                            description: Weeks, months, quarters or years.
                            type: object
                            required:
                              - unit
                            properties:
                              unit:
                                description: A week starts on Monday. For days, use `tumbling` with a `timeZone`.
                                type: string
                                enum:
                                  - Week
                                  - Month
                                  - Quarter
                                  - Year
                              timeZone:
                                description: The zone whose midnight starts a window. UTC if left out.
                                type: string
                                minLength: 1
                                maxLength: 64
                                pattern: ^[-+:/A-Za-z0-9_]+$
                          sliding:
                            description: Windows of one size that start at a steady pace.
                            type: object
                            required:
                              - size
                              - every
                            properties:
                              size:
                                description: "How long each window lasts: at most 10000 times `every`."
                                type: string
                                minLength: 1
                                maxLength: 32
                                pattern: ^([0-9]+(ms|s|m|h|d))+$
                                x-kubernetes-validations:
                                  - rule: self.matches('[1-9]')
                                    message: It must be longer than zero.
                              every:
                                description: How far apart windows start. If it exceeds `size`, events between windows are in none.
                                type: string
                                minLength: 1
                                maxLength: 32
                                pattern: ^([0-9]+(ms|s|m|h|d))+$
                                x-kubernetes-validations:
                                  - rule: self.matches('[1-9]')
                                    message: It must be longer than zero.
                              offset:
                                description: Shifts every bound by this much. It may be negative.
                                type: string
                                minLength: 1
                                maxLength: 32
                                pattern: ^-?([0-9]+(ms|s|m|h|d))+$
                          session:
                            description: Bursts of activity. Each event opens a window one gap long, and windows that overlap merge.
                            type: object
                            properties:
                              gap:
                                description: The silence that ends a session.
                                type: string
                                minLength: 1
                                maxLength: 32
                                pattern: ^([0-9]+(ms|s|m|h|d))+$
                                x-kubernetes-validations:
                                  - rule: self.matches('[1-9]')
                                    message: It must be longer than zero.
                              gapFrom:
                                description: Gives each event's own gap, in milliseconds.
                                type: string
                                minLength: 1
                                maxLength: 8192
                              mergeTouching:
                                description: Keeps events that are exactly a gap apart in one session.
                                type: boolean
                            x-kubernetes-validations:
                              - rule: "(has(self.gap) ? 1 : 0) + (has(self.gapFrom) ? 1 : 0) == 1"
                                message: Set exactly one of gap, gapFrom.
                          global:
                            description: One window for each key. On an endless source it needs an early trigger.
                            type: object
                            properties:
                              expireAfter:
                                description: Forgets a key once the watermark is this far past its last event.
                                type: string
                                minLength: 1
                                maxLength: 32
                                pattern: ^([0-9]+(ms|s|m|h|d))+$
                                x-kubernetes-validations:
                                  - rule: self.matches('[1-9]')
                                    message: It must be longer than zero.
                          count:
                            description: A key's last few events, in the step's `order`.
                            type: object
                            required:
                              - size
                            properties:
                              size:
                                description: How many events a report covers.
                                type: integer
                                minimum: 1
                                maximum: 100000
                              every:
                                description: Reports after this many events. `size` if left out.
                                type: integer
                                minimum: 1
                                maximum: 2147483647
                              fullOnly:
                                description: Makes the first report wait for `size` events.
                                type: boolean
                              timeout:
                                description: After this much silence, reports a key's unreported events and forgets it.
                                type: string
                                minLength: 1
                                maxLength: 32
                                pattern: ^([0-9]+(ms|s|m|h|d))+$
                                x-kubernetes-validations:
                                  - rule: self.matches('[1-9]')
                                    message: It must be longer than zero.
                          until:
                            description: Gathers a key's events, in the step's `order`, until a condition, a count or a timeout.
                            type: object
                            properties:
                              condition:
                                description: Closes the window with the event that makes it true. Sees `event`, `key` and the running `result`.
                                type: string
                                minLength: 1
                                maxLength: 8192
                              count:
                                description: Closes the window with this many events.
                                type: integer
                                minimum: 1
                                maximum: 2147483647
                              timeout:
                                description: Closes the window after this long.
                                type: string
                                minLength: 1
                                maxLength: 32
                                pattern: ^([0-9]+(ms|s|m|h|d))+$
                                x-kubernetes-validations:
                                  - rule: self.matches('[1-9]')
                                    message: It must be longer than zero.
                              timeoutFrom:
                                description: The event that `timeout` runs from.
                                type: string
                                enum:
                                  - Last
                                  - First
                                default: Last
                              timeoutDomain:
                                description: "Whether `timeout` goes by the clock or by the watermark. With `order: EventTime` it is always the watermark."
                                type: string
                                enum:
                                  - Processing
                                  - Event
                                default: Processing
                            x-kubernetes-validations:
                              - rule: has(self.condition) || has(self.count) || has(self.timeout)
                                message: Set at least one of condition, count, timeout.
                          trailing:
                            description: A result for every event, over itself and its key's events before it, in event order.
                            type: object
                            properties:
                              size:
                                description: Covers the events that are less than this much older.
                                type: string
                                minLength: 1
                                maxLength: 32
                                pattern: ^([0-9]+(ms|s|m|h|d))+$
                                x-kubernetes-validations:
                                  - rule: self.matches('[1-9]')
                                    message: It must be longer than zero.
                              count:
                                description: Covers this many events at most.
                                type: integer
                                minimum: 1
                                maximum: 100000
                            x-kubernetes-validations:
                              - rule: has(self.size) || has(self.count)
                                message: Set at least one of size, count.
                        x-kubernetes-validations:
                          - rule: "(has(self.tumbling) ? 1 : 0) + (has(self.calendar) ? 1 : 0) + (has(self.sliding) ? 1 : 0) + (has(self.session) ? 1 : 0) + (has(self.global) ? 1 : 0) + (has(self.count) ? 1 : 0) + (has(self.until) ? 1 : 0) + (has(self.trailing) ? 1 : 0) == 1"
                            message: Set exactly one of tumbling, calendar, sliding, session, global, count, until, trailing.
                      lookup:
                        description: Gives each event the other side's value for the step's key.
                        type: object
                        required:
                          - with
                          - as
                        properties:
                          with:
                            description: "The other side: a source or an earlier step."
                            type: string
                            minLength: 1
                            maxLength: 63
                            pattern: ^[A-Za-z0-9][-A-Za-z0-9_]*$
                          as:
                            description: The field of the event that takes the other side's value.
                            type: string
                            minLength: 1
                            maxLength: 253
                          key:
                            description: Gives the other side's key. The one that it carries, if left out.
                            type: string
                            minLength: 1
                            maxLength: 8192
                          type:
                            description: With no value, `Left` sets the field to null and `Inner` drops the event.
                            type: string
                            enum:
                              - Left
                              - Inner
                            default: Left
                          within:
                            description: Passes over a value that is older than this, and so bounds the state.
                            type: string
                            minLength: 1
                            maxLength: 32
                            pattern: ^([0-9]+(ms|s|m|h|d))+$
                      join:
                        description: Pairs each event with the other side's events of the same key that are near it in time.
                        type: object
                        required:
                          - with
                          - as
                        properties:
                          with:
                            description: "The other side: a source or an earlier step."
                            type: string
                            minLength: 1
                            maxLength: 63
                            pattern: ^[A-Za-z0-9][-A-Za-z0-9_]*$
                          as:
                            description: The field of the event that takes the other side's value.
                            type: string
                            minLength: 1
                            maxLength: 253
                          key:
                            description: Gives the other side's key. The one that it carries, if left out.
                            type: string
                            minLength: 1
                            maxLength: 8192
                          before:
                            description: How much earlier the other event may be.
                            type: string
                            minLength: 1
                            maxLength: 32
                            pattern: ^([0-9]+(ms|s|m|h|d))+$
                            default: 0s
                          after:
                            description: How much later the other event may be.
                            type: string
                            minLength: 1
                            maxLength: 32
                            pattern: ^([0-9]+(ms|s|m|h|d))+$
                            default: 0s
                          where:
                            description: Keeps the pairs for which it is true. `event` is the pair.
                            type: string
                            minLength: 1
                            maxLength: 8192
                          match:
                            description: Every pair, or only the earliest or the latest.
                            type: string
                            enum:
                              - All
                              - First
                              - Last
                            default: All
                          type:
                            description: "`Left` gives an event that has no pair once, with null."
                            type: string
                            enum:
                              - Inner
                              - Left
                            default: Inner
                      scan:
                        description: Carries a value from each of a key's events to the next, in event order.
                        type: object
                        required:
                          - next
                        properties:
                          initial:
                            description: Gives the value that a key starts with. Null, if left out.
                            type: string
                            minLength: 1
                            maxLength: 8192
                          next:
                            description: Gives the new value. Sees `state`, `event`, `eventTime` and `key`. Null starts the key afresh.
                            type: string
                            minLength: 1
                            maxLength: 8192
                          expireAfter:
                            description: A key starts afresh when its next event is this much later, or more.
                            type: string
                            minLength: 1
                            maxLength: 32
                            pattern: ^([0-9]+(ms|s|m|h|d))+$
                            x-kubernetes-validations:
                              - rule: self.matches('[1-9]')
                                message: It must be longer than zero.
                      emitEmptyFor:
                        description: A window with no events reports too, if its key has an event this long before the window's start.
                        type: string
                        minLength: 1
                        maxLength: 32
                        pattern: ^([0-9]+(ms|s|m|h|d))+$
                        x-kubernetes-validations:
                          - rule: self.matches('[1-9]')
                            message: It must be longer than zero.
                      trigger:
                        description: When a window reports. Once, when the watermark reaches its end, if left out.
                        type: object
                        properties:
                          early:
                            description: When to report before the watermark reaches the window's end. Never, if left out.
                            type: object
                            properties:
                              count:
                                description: Fires when this many events are unreported.
                                type: integer
                                minimum: 1
                                maximum: 2147483647
                              delay:
                                description: Fires when the clock is this far past the first unreported event.
                                type: string
                                minLength: 1
                                maxLength: 32
                                pattern: ^([0-9]+(ms|s|m|h|d))+$
                              every:
                                description: Fires at the first multiple of this period after the first unreported event.
                                type: string
                                minLength: 1
                                maxLength: 32
                                pattern: ^([0-9]+(ms|s|m|h|d))+$
                                x-kubernetes-validations:
                                  - rule: self.matches('[1-9]')
                                    message: It must be longer than zero.
                              when:
                                description: Fires when it is true. Sees `event`, `key` and the running `result`.
                                type: string
                                minLength: 1
                                maxLength: 8192
                              eventTime:
                                description: Fires as the watermark passes each multiple of this from the window's start.
                                type: string
                                minLength: 1
                                maxLength: 32
                                pattern: ^([0-9]+(ms|s|m|h|d))+$
                                x-kubernetes-validations:
                                  - rule: self.matches('[1-9]')
                                    message: It must be longer than zero.
                              match:
                                description: Whether one of the conditions fires the window, or only all together.
                                type: string
                                enum:
                                  - Any
                                  - All
                                default: Any
                            x-kubernetes-validations:
                              - rule: has(self.count) || has(self.delay) || has(self.every) || has(self.when) || has(self.eventTime)
                                message: Set at least one of count, delay, every, when, eventTime.
                          onTime:
                            description: Whether to report when the watermark reaches the window's end. `IfNew` needs unreported events.
                            type: string
                            enum:
                              - Always
                              - IfNew
                              - Never
                            default: Always
                          late:
                            description: When to report late events, within `allowedLateness`. After each one, if left out.
                            type: object
                            properties:
                              count:
                                description: Fires when this many events are unreported.
                                type: integer
                                minimum: 1
                                maximum: 2147483647
                              delay:
                                description: Fires when the clock is this far past the first unreported event.
                                type: string
                                minLength: 1
                                maxLength: 32
                                pattern: ^([0-9]+(ms|s|m|h|d))+$
                              every:
                                description: Fires at the first multiple of this period after the first unreported event.
                                type: string
                                minLength: 1
                                maxLength: 32
                                pattern: ^([0-9]+(ms|s|m|h|d))+$
                                x-kubernetes-validations:
                                  - rule: self.matches('[1-9]')
                                    message: It must be longer than zero.
                              when:
                                description: Fires when it is true. Sees `event`, `key` and the running `result`.
                                type: string
                                minLength: 1
                                maxLength: 8192
                              match:
                                description: Whether one of the conditions fires the window, or only all together.
                                type: string
                                enum:
                                  - Any
                                  - All
                                default: Any
                            x-kubernetes-validations:
                              - rule: has(self.count) || has(self.delay) || has(self.every) || has(self.when)
                                message: Set at least one of count, delay, every, when.
                      allowedLateness:
                        description: How long after its end a window still takes events, or how far behind the watermark a lookup does. None, if left out.
                        type: string
                        minLength: 1
                        maxLength: 32
                        pattern: ^([0-9]+(ms|s|m|h|d))+$
                      accumulation:
                        description: "What a pane holds: all so far (`Accumulating`, if left out), only what is new, or all so far after a retraction of what it replaces."
                        type: string
                        enum:
                          - Accumulating
                          - Discarding
                          - Retracting
                      aggregates:
                        description: The fields of `result`, by name.
                        type: object
                        additionalProperties:
                          description: An aggregate, such as `sum(event.price).where(event.paid)`.
                          type: string
                          minLength: 1
                          maxLength: 8192
                        maxProperties: 128
                        minProperties: 1
                      having:
                        description: Keeps the results for which it is true. After a window it sees `key`, `window`, `pane`, `retraction` and `result`.
                        type: string
                        minLength: 1
                        maxLength: 8192
                      output:
                        description: Replaces the result, seeing what `having` sees. In a step with no window it maps each `event`.
                        type: string
                        minLength: 1
                        maxLength: 8192
                    x-kubernetes-validations:
                      - rule: "!has(self.window) || has(self.aggregates)"
                        message: window needs aggregates.
                        fieldPath: .window
                      - rule: "!has(self.aggregates) || has(self.window)"
                        message: aggregates needs window.
                        fieldPath: .aggregates
                      - rule: "!has(self.trigger) || has(self.window)"
                        message: trigger needs window.
                        fieldPath: .trigger
                      - rule: "!has(self.accumulation) || has(self.window)"
                        message: accumulation needs window.
                        fieldPath: .accumulation
                      - rule: "!has(self.emitEmptyFor) || has(self.window)"
                        message: emitEmptyFor needs window.
                        fieldPath: .emitEmptyFor
                      - rule: "!has(self.having) || has(self.window) || has(self.lookup) || has(self.join) || has(self.scan)"
                        message: having needs window or lookup or join or scan.
                        fieldPath: .having
                      - rule: "!has(self.allowedLateness) || has(self.window) || has(self.lookup)"
                        message: allowedLateness needs window or lookup.
                        fieldPath: .allowedLateness
                      - rule: "(has(self.window) ? 1 : 0) + (has(self.lookup) ? 1 : 0) + (has(self.join) ? 1 : 0) + (has(self.scan) ? 1 : 0) <= 1"
                        message: Set at most one of window, lookup, join, scan.
                      - rule: "!has(self.trigger) || !has(self.window) || !(has(self.window.count) || has(self.window.until) || has(self.window.trailing))"
                        message: A count, until or trailing window reports by itself, so it takes no trigger.
                        fieldPath: .trigger
                  x-kubernetes-validations:
                    - rule: self.all(a, self.exists_one(b, a.name == b.name))
                      message: Give each step a name of its own.
                sink:
                  description: Where results go. Its expressions see what its step's `output` sees.
                  type: object
                  required:
                    - topic
                  properties:
                    from:
                      description: The step or source whose results it takes. The last step, if left out.
                      type: string
                      minLength: 1
                      maxLength: 63
                      pattern: ^[A-Za-z0-9][-A-Za-z0-9_]*$
                    filter:
                      description: Keeps the results for which it is true.
                      type: string
                      minLength: 1
                      maxLength: 8192
                    topic:
                      description: Created if it is missing, and never deleted. Read it with `read_committed`.
                      type: string
                      minLength: 1
                      maxLength: 249
                      pattern: ^([.]{3,}|[-A-Za-z0-9_.]*[-A-Za-z0-9_][-A-Za-z0-9_.]*)$
                    format:
                      description: How a result is written.
                      type: object
                      default:
                        json: {}
                      properties:
                        json:
                          description: JSON. With a JSON Schema, each result is checked against it.
                          type: object
                          properties:
                            schema:
                              description: The schema. With `registry`, it is registered unless it is there already.
                              type: string
                              minLength: 1
                              maxLength: 262144
                            registry:
                              description: A Confluent-compatible schema registry.
                              type: object
                              required:
                                - url
                              properties:
                                url:
                                  description: The registry's address.
                                  type: string
                                  minLength: 1
                                  maxLength: 2048
                                  pattern: ^https?://[^/@\s]+(/\S*)?$
                                username:
                                  description: The user or API key, for basic authentication.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                passwordSecretRef:
                                  description: The user's password.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: The name of a Secret in the same namespace.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    key:
                                      description: A key of that Secret.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[-._A-Za-z0-9]+$
                                tokenSecretRef:
                                  description: A bearer token.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: The name of a Secret in the same namespace.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    key:
                                      description: A key of that Secret.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[-._A-Za-z0-9]+$
                                tls:
                                  description: Turns TLS on. `{}` verifies the server against the system's authorities.
                                  type: object
                                  properties:
                                    caSecretRef:
                                      description: PEM certificates of the authorities to trust, in place of the system's.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    certSecretRef:
                                      description: A PEM client certificate, for mutual TLS.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    keySecretRef:
                                      description: The client certificate's PEM private key.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    serverName:
                                      description: The name to expect in the server's certificate, if it is not the host's.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                    insecureSkipVerify:
                                      description: Accepts any certificate. For trials only.
                                      type: boolean
                                  x-kubernetes-validations:
                                    - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                                      message: certSecretRef needs keySecretRef.
                                      fieldPath: .certSecretRef
                                    - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                                      message: keySecretRef needs certSecretRef.
                                      fieldPath: .keySecretRef
                              x-kubernetes-validations:
                                - rule: "!has(self.username) || has(self.passwordSecretRef)"
                                  message: username needs passwordSecretRef.
                                  fieldPath: .username
                                - rule: "!has(self.passwordSecretRef) || has(self.username)"
                                  message: passwordSecretRef needs username.
                                  fieldPath: .passwordSecretRef
                                - rule: "(has(self.username) ? 1 : 0) + (has(self.tokenSecretRef) ? 1 : 0) <= 1"
                                  message: Set at most one of username, tokenSecretRef.
                                - rule: "!has(self.tls) || self.url.startsWith('https:')"
                                  message: tls needs an https url.
                                  fieldPath: .tls
                            subject:
                              description: The registry's subject. `<topic>-value` or `<topic>-key`, if left out.
                              type: string
                              minLength: 1
                              maxLength: 253
                            version:
                              description: The subject's version. The latest when a worker starts, if left out.
                              type: integer
                              minimum: 1
                              maximum: 2147483647
                          x-kubernetes-validations:
                            - rule: "!has(self.subject) || has(self.registry)"
                              message: subject needs registry.
                              fieldPath: .subject
                            - rule: "!has(self.version) || has(self.registry)"
                              message: version needs registry.
                              fieldPath: .version
                            - rule: "(has(self.schema) ? 1 : 0) + (has(self.version) ? 1 : 0) <= 1"
                              message: Set at most one of schema, version.
                        text:
                          description: UTF-8 text.
                          type: object
                        long:
                          description: A whole number in 8 bytes, as Kafka's `LongSerializer` writes it.
                          type: object
                        integer:
                          description: A whole number in 4 bytes, as Kafka's `IntegerSerializer` writes it.
                          type: object
                        avro:
                          description: "Avro: in a registry's framing with `registry`, else bare."
                          type: object
                          properties:
                            schema:
                              description: The schema. With `registry`, it is registered unless it is there already.
                              type: string
                              minLength: 1
                              maxLength: 262144
                            registry:
                              description: A Confluent-compatible schema registry.
                              type: object
                              required:
                                - url
                              properties:
                                url:
                                  description: The registry's address.
                                  type: string
                                  minLength: 1
                                  maxLength: 2048
                                  pattern: ^https?://[^/@\s]+(/\S*)?$
                                username:
                                  description: The user or API key, for basic authentication.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                passwordSecretRef:
                                  description: The user's password.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: The name of a Secret in the same namespace.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    key:
                                      description: A key of that Secret.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[-._A-Za-z0-9]+$
                                tokenSecretRef:
                                  description: A bearer token.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: The name of a Secret in the same namespace.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    key:
                                      description: A key of that Secret.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[-._A-Za-z0-9]+$
                                tls:
                                  description: Turns TLS on. `{}` verifies the server against the system's authorities.
                                  type: object
                                  properties:
                                    caSecretRef:
                                      description: PEM certificates of the authorities to trust, in place of the system's.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    certSecretRef:
                                      description: A PEM client certificate, for mutual TLS.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    keySecretRef:
                                      description: The client certificate's PEM private key.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    serverName:
                                      description: The name to expect in the server's certificate, if it is not the host's.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                    insecureSkipVerify:
                                      description: Accepts any certificate. For trials only.
                                      type: boolean
                                  x-kubernetes-validations:
                                    - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                                      message: certSecretRef needs keySecretRef.
                                      fieldPath: .certSecretRef
                                    - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                                      message: keySecretRef needs certSecretRef.
                                      fieldPath: .keySecretRef
                              x-kubernetes-validations:
                                - rule: "!has(self.username) || has(self.passwordSecretRef)"
                                  message: username needs passwordSecretRef.
                                  fieldPath: .username
                                - rule: "!has(self.passwordSecretRef) || has(self.username)"
                                  message: passwordSecretRef needs username.
                                  fieldPath: .passwordSecretRef
                                - rule: "(has(self.username) ? 1 : 0) + (has(self.tokenSecretRef) ? 1 : 0) <= 1"
                                  message: Set at most one of username, tokenSecretRef.
                                - rule: "!has(self.tls) || self.url.startsWith('https:')"
                                  message: tls needs an https url.
                                  fieldPath: .tls
                            subject:
                              description: The registry's subject. `<topic>-value` or `<topic>-key`, if left out.
                              type: string
                              minLength: 1
                              maxLength: 253
                            version:
                              description: The subject's version. The latest when a worker starts, if left out.
                              type: integer
                              minimum: 1
                              maximum: 2147483647
                          x-kubernetes-validations:
                            - rule: "!has(self.subject) || has(self.registry)"
                              message: subject needs registry.
                              fieldPath: .subject
                            - rule: "!has(self.version) || has(self.registry)"
                              message: version needs registry.
                              fieldPath: .version
                            - rule: "(has(self.schema) ? 1 : 0) + (has(self.version) ? 1 : 0) <= 1"
                              message: Set at most one of schema, version.
                            - rule: has(self.schema) || has(self.registry)
                              message: Set at least one of schema, registry.
                        protobuf:
                          description: "Protobuf: in a registry's framing with `registry`, else bare."
                          type: object
                          properties:
                            schema:
                              description: The schema. With `registry`, it is registered unless it is there already.
                              type: string
                              minLength: 1
                              maxLength: 262144
                            registry:
                              description: A Confluent-compatible schema registry.
                              type: object
                              required:
                                - url
                              properties:
                                url:
                                  description: The registry's address.
                                  type: string
                                  minLength: 1
                                  maxLength: 2048
                                  pattern: ^https?://[^/@\s]+(/\S*)?$
                                username:
                                  description: The user or API key, for basic authentication.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                passwordSecretRef:
                                  description: The user's password.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: The name of a Secret in the same namespace.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    key:
                                      description: A key of that Secret.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[-._A-Za-z0-9]+$
                                tokenSecretRef:
                                  description: A bearer token.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: The name of a Secret in the same namespace.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    key:
                                      description: A key of that Secret.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[-._A-Za-z0-9]+$
                                tls:
                                  description: Turns TLS on. `{}` verifies the server against the system's authorities.
                                  type: object
                                  properties:
                                    caSecretRef:
                                      description: PEM certificates of the authorities to trust, in place of the system's.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    certSecretRef:
                                      description: A PEM client certificate, for mutual TLS.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    keySecretRef:
                                      description: The client certificate's PEM private key.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    serverName:
                                      description: The name to expect in the server's certificate, if it is not the host's.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                    insecureSkipVerify:
                                      description: Accepts any certificate. For trials only.
                                      type: boolean
                                  x-kubernetes-validations:
                                    - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                                      message: certSecretRef needs keySecretRef.
                                      fieldPath: .certSecretRef
                                    - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                                      message: keySecretRef needs certSecretRef.
                                      fieldPath: .keySecretRef
                              x-kubernetes-validations:
                                - rule: "!has(self.username) || has(self.passwordSecretRef)"
                                  message: username needs passwordSecretRef.
                                  fieldPath: .username
                                - rule: "!has(self.passwordSecretRef) || has(self.username)"
                                  message: passwordSecretRef needs username.
                                  fieldPath: .passwordSecretRef
                                - rule: "(has(self.username) ? 1 : 0) + (has(self.tokenSecretRef) ? 1 : 0) <= 1"
                                  message: Set at most one of username, tokenSecretRef.
                                - rule: "!has(self.tls) || self.url.startsWith('https:')"
                                  message: tls needs an https url.
                                  fieldPath: .tls
                            subject:
                              description: The registry's subject. `<topic>-value` or `<topic>-key`, if left out.
                              type: string
                              minLength: 1
                              maxLength: 253
                            version:
                              description: The subject's version. The latest when a worker starts, if left out.
                              type: integer
                              minimum: 1
                              maximum: 2147483647
                            message:
                              description: The message's name. The schema's first, if left out.
                              type: string
                              minLength: 1
                              maxLength: 253
                          x-kubernetes-validations:
                            - rule: "!has(self.subject) || has(self.registry)"
                              message: subject needs registry.
                              fieldPath: .subject
                            - rule: "!has(self.version) || has(self.registry)"
                              message: version needs registry.
                              fieldPath: .version
                            - rule: "(has(self.schema) ? 1 : 0) + (has(self.version) ? 1 : 0) <= 1"
                              message: Set at most one of schema, version.
                            - rule: has(self.schema) || has(self.registry)
                              message: Set at least one of schema, registry.
                      x-kubernetes-validations:
                        - rule: "(has(self.json) ? 1 : 0) + (has(self.text) ? 1 : 0) + (has(self.long) ? 1 : 0) + (has(self.integer) ? 1 : 0) + (has(self.avro) ? 1 : 0) + (has(self.protobuf) ? 1 : 0) == 1"
                          message: Set exactly one of json, text, long, integer, avro, protobuf.
                    keyFormat:
                      description: How a result's key is written.
                      type: object
                      default:
                        text: {}
                      properties:
                        json:
                          description: JSON. With a JSON Schema, each result is checked against it.
                          type: object
                          properties:
                            schema:
                              description: The schema. With `registry`, it is registered unless it is there already.
                              type: string
                              minLength: 1
                              maxLength: 262144
                            registry:
                              description: A Confluent-compatible schema registry.
                              type: object
                              required:
                                - url
                              properties:
                                url:
                                  description: The registry's address.
                                  type: string
                                  minLength: 1
                                  maxLength: 2048
                                  pattern: ^https?://[^/@\s]+(/\S*)?$
                                username:
                                  description: The user or API key, for basic authentication.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                passwordSecretRef:
                                  description: The user's password.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: The name of a Secret in the same namespace.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    key:
                                      description: A key of that Secret.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[-._A-Za-z0-9]+$
                                tokenSecretRef:
                                  description: A bearer token.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: The name of a Secret in the same namespace.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    key:
                                      description: A key of that Secret.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[-._A-Za-z0-9]+$
                                tls:
                                  description: Turns TLS on. `{}` verifies the server against the system's authorities.
                                  type: object
                                  properties:
                                    caSecretRef:
                                      description: PEM certificates of the authorities to trust, in place of the system's.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    certSecretRef:
                                      description: A PEM client certificate, for mutual TLS.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    keySecretRef:
                                      description: The client certificate's PEM private key.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    serverName:
                                      description: The name to expect in the server's certificate, if it is not the host's.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                    insecureSkipVerify:
                                      description: Accepts any certificate. For trials only.
                                      type: boolean
                                  x-kubernetes-validations:
                                    - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                                      message: certSecretRef needs keySecretRef.
                                      fieldPath: .certSecretRef
                                    - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                                      message: keySecretRef needs certSecretRef.
                                      fieldPath: .keySecretRef
                              x-kubernetes-validations:
                                - rule: "!has(self.username) || has(self.passwordSecretRef)"
                                  message: username needs passwordSecretRef.
                                  fieldPath: .username
                                - rule: "!has(self.passwordSecretRef) || has(self.username)"
                                  message: passwordSecretRef needs username.
                                  fieldPath: .passwordSecretRef
                                - rule: "(has(self.username) ? 1 : 0) + (has(self.tokenSecretRef) ? 1 : 0) <= 1"
                                  message: Set at most one of username, tokenSecretRef.
                                - rule: "!has(self.tls) || self.url.startsWith('https:')"
                                  message: tls needs an https url.
                                  fieldPath: .tls
                            subject:
                              description: The registry's subject. `<topic>-value` or `<topic>-key`, if left out.
                              type: string
                              minLength: 1
                              maxLength: 253
                            version:
                              description: The subject's version. The latest when a worker starts, if left out.
                              type: integer
                              minimum: 1
                              maximum: 2147483647
                          x-kubernetes-validations:
                            - rule: "!has(self.subject) || has(self.registry)"
                              message: subject needs registry.
                              fieldPath: .subject
                            - rule: "!has(self.version) || has(self.registry)"
                              message: version needs registry.
                              fieldPath: .version
                            - rule: "(has(self.schema) ? 1 : 0) + (has(self.version) ? 1 : 0) <= 1"
                              message: Set at most one of schema, version.
                        text:
                          description: UTF-8 text.
                          type: object
                        long:
                          description: A whole number in 8 bytes, as Kafka's `LongSerializer` writes it.
                          type: object
                        integer:
                          description: A whole number in 4 bytes, as Kafka's `IntegerSerializer` writes it.
                          type: object
                        avro:
                          description: "Avro: in a registry's framing with `registry`, else bare."
                          type: object
                          properties:
                            schema:
                              description: The schema. With `registry`, it is registered unless it is there already.
                              type: string
                              minLength: 1
                              maxLength: 262144
                            registry:
                              description: A Confluent-compatible schema registry.
                              type: object
                              required:
                                - url
                              properties:
                                url:
                                  description: The registry's address.
                                  type: string
                                  minLength: 1
                                  maxLength: 2048
                                  pattern: ^https?://[^/@\s]+(/\S*)?$
                                username:
                                  description: The user or API key, for basic authentication.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                passwordSecretRef:
                                  description: The user's password.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: The name of a Secret in the same namespace.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    key:
                                      description: A key of that Secret.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[-._A-Za-z0-9]+$
                                tokenSecretRef:
                                  description: A bearer token.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: The name of a Secret in the same namespace.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    key:
                                      description: A key of that Secret.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[-._A-Za-z0-9]+$
                                tls:
                                  description: Turns TLS on. `{}` verifies the server against the system's authorities.
                                  type: object
                                  properties:
                                    caSecretRef:
                                      description: PEM certificates of the authorities to trust, in place of the system's.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    certSecretRef:
                                      description: A PEM client certificate, for mutual TLS.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    keySecretRef:
                                      description: The client certificate's PEM private key.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    serverName:
                                      description: The name to expect in the server's certificate, if it is not the host's.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                    insecureSkipVerify:
                                      description: Accepts any certificate. For trials only.
                                      type: boolean
                                  x-kubernetes-validations:
                                    - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                                      message: certSecretRef needs keySecretRef.
                                      fieldPath: .certSecretRef
                                    - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                                      message: keySecretRef needs certSecretRef.
                                      fieldPath: .keySecretRef
                              x-kubernetes-validations:
                                - rule: "!has(self.username) || has(self.passwordSecretRef)"
                                  message: username needs passwordSecretRef.
                                  fieldPath: .username
                                - rule: "!has(self.passwordSecretRef) || has(self.username)"
                                  message: passwordSecretRef needs username.
                                  fieldPath: .passwordSecretRef
                                - rule: "(has(self.username) ? 1 : 0) + (has(self.tokenSecretRef) ? 1 : 0) <= 1"
                                  message: Set at most one of username, tokenSecretRef.
                                - rule: "!has(self.tls) || self.url.startsWith('https:')"
                                  message: tls needs an https url.
                                  fieldPath: .tls
                            subject:
                              description: The registry's subject. `<topic>-value` or `<topic>-key`, if left out.
                              type: string
                              minLength: 1
                              maxLength: 253
                            version:
                              description: The subject's version. The latest when a worker starts, if left out.
                              type: integer
                              minimum: 1
                              maximum: 2147483647
                          x-kubernetes-validations:
                            - rule: "!has(self.subject) || has(self.registry)"
                              message: subject needs registry.
                              fieldPath: .subject
                            - rule: "!has(self.version) || has(self.registry)"
                              message: version needs registry.
                              fieldPath: .version
                            - rule: "(has(self.schema) ? 1 : 0) + (has(self.version) ? 1 : 0) <= 1"
                              message: Set at most one of schema, version.
                            - rule: has(self.schema) || has(self.registry)
                              message: Set at least one of schema, registry.
                        protobuf:
                          description: "Protobuf: in a registry's framing with `registry`, else bare."
                          type: object
                          properties:
                            schema:
                              description: The schema. With `registry`, it is registered unless it is there already.
                              type: string
                              minLength: 1
                              maxLength: 262144
                            registry:
                              description: A Confluent-compatible schema registry.
                              type: object
                              required:
                                - url
                              properties:
                                url:
                                  description: The registry's address.
                                  type: string
                                  minLength: 1
                                  maxLength: 2048
                                  pattern: ^https?://[^/@\s]+(/\S*)?$
                                username:
                                  description: The user or API key, for basic authentication.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                passwordSecretRef:
                                  description: The user's password.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: The name of a Secret in the same namespace.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    key:
                                      description: A key of that Secret.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[-._A-Za-z0-9]+$
                                tokenSecretRef:
                                  description: A bearer token.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      description: The name of a Secret in the same namespace.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    key:
                                      description: A key of that Secret.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      pattern: ^[-._A-Za-z0-9]+$
                                tls:
                                  description: Turns TLS on. `{}` verifies the server against the system's authorities.
                                  type: object
                                  properties:
                                    caSecretRef:
                                      description: PEM certificates of the authorities to trust, in place of the system's.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    certSecretRef:
                                      description: A PEM client certificate, for mutual TLS.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    keySecretRef:
                                      description: The client certificate's PEM private key.
                                      type: object
                                      required:
                                        - name
                                        - key
                                      properties:
                                        name:
                                          description: The name of a Secret in the same namespace.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        key:
                                          description: A key of that Secret.
                                          type: string
                                          minLength: 1
                                          maxLength: 253
                                          pattern: ^[-._A-Za-z0-9]+$
                                    serverName:
                                      description: The name to expect in the server's certificate, if it is not the host's.
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                    insecureSkipVerify:
                                      description: Accepts any certificate. For trials only.
                                      type: boolean
                                  x-kubernetes-validations:
                                    - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                                      message: certSecretRef needs keySecretRef.
                                      fieldPath: .certSecretRef
                                    - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                                      message: keySecretRef needs certSecretRef.
                                      fieldPath: .keySecretRef
                              x-kubernetes-validations:
                                - rule: "!has(self.username) || has(self.passwordSecretRef)"
                                  message: username needs passwordSecretRef.
                                  fieldPath: .username
                                - rule: "!has(self.passwordSecretRef) || has(self.username)"
                                  message: passwordSecretRef needs username.
                                  fieldPath: .passwordSecretRef
                                - rule: "(has(self.username) ? 1 : 0) + (has(self.tokenSecretRef) ? 1 : 0) <= 1"
                                  message: Set at most one of username, tokenSecretRef.
                                - rule: "!has(self.tls) || self.url.startsWith('https:')"
                                  message: tls needs an https url.
                                  fieldPath: .tls
                            subject:
                              description: The registry's subject. `<topic>-value` or `<topic>-key`, if left out.
                              type: string
                              minLength: 1
                              maxLength: 253
                            version:
                              description: The subject's version. The latest when a worker starts, if left out.
                              type: integer
                              minimum: 1
                              maximum: 2147483647
                            message:
                              description: The message's name. The schema's first, if left out.
                              type: string
                              minLength: 1
                              maxLength: 253
                          x-kubernetes-validations:
                            - rule: "!has(self.subject) || has(self.registry)"
                              message: subject needs registry.
                              fieldPath: .subject
                            - rule: "!has(self.version) || has(self.registry)"
                              message: version needs registry.
                              fieldPath: .version
                            - rule: "(has(self.schema) ? 1 : 0) + (has(self.version) ? 1 : 0) <= 1"
                              message: Set at most one of schema, version.
                            - rule: has(self.schema) || has(self.registry)
                              message: Set at least one of schema, registry.
                      x-kubernetes-validations:
                        - rule: "(has(self.json) ? 1 : 0) + (has(self.text) ? 1 : 0) + (has(self.long) ? 1 : 0) + (has(self.integer) ? 1 : 0) + (has(self.avro) ? 1 : 0) + (has(self.protobuf) ? 1 : 0) == 1"
                          message: Set exactly one of json, text, long, integer, avro, protobuf.
                    key:
                      description: Gives the record's key. The step's key, if left out.
                      type: string
                      minLength: 1
                      maxLength: 8192
                    headers:
                      description: The record's headers, by name.
                      type: object
                      additionalProperties:
                        description: Gives the header's value.
                        type: string
                        minLength: 1
                        maxLength: 8192
                      maxProperties: 64
                    tombstoneWhen:
                      description: Writes a tombstone in place of the result when it is true.
                      type: string
                      minLength: 1
                      maxLength: 8192
                sinks:
                  description: Several sinks, in place of `sink`.
                  type: array
                  maxItems: 16
                  minItems: 1
                  items:
                    description: Where results go. Its expressions see what its step's `output` sees.
                    type: object
                    required:
                      - topic
                    properties:
                      from:
                        description: The step or source whose results it takes. The last step, if left out.
                        type: string
                        minLength: 1
                        maxLength: 63
                        pattern: ^[A-Za-z0-9][-A-Za-z0-9_]*$
                      filter:
                        description: Keeps the results for which it is true.
                        type: string
                        minLength: 1
                        maxLength: 8192
                      topic:
                        description: Created if it is missing, and never deleted. Read it with `read_committed`.
                        type: string
                        minLength: 1
                        maxLength: 249
                        pattern: ^([.]{3,}|[-A-Za-z0-9_.]*[-A-Za-z0-9_][-A-Za-z0-9_.]*)$
                      format:
                        description: How a result is written.
                        type: object
                        default:
                          json: {}
                        properties:
                          json:
                            description: JSON. With a JSON Schema, each result is checked against it.
                            type: object
                            properties:
                              schema:
                                description: The schema. With `registry`, it is registered unless it is there already.
                                type: string
                                minLength: 1
                                maxLength: 262144
                              registry:
                                description: A Confluent-compatible schema registry.
                                type: object
                                required:
                                  - url
                                properties:
                                  url:
                                    description: The registry's address.
                                    type: string
                                    minLength: 1
                                    maxLength: 2048
                                    pattern: ^https?://[^/@\s]+(/\S*)?$
                                  username:
                                    description: The user or API key, for basic authentication.
                                    type: string
                                    minLength: 1
                                    maxLength: 253
                                  passwordSecretRef:
                                    description: The user's password.
                                    type: object
                                    required:
                                      - name
                                      - key
                                    properties:
                                      name:
                                        description: The name of a Secret in the same namespace.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      key:
                                        description: A key of that Secret.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[-._A-Za-z0-9]+$
                                  tokenSecretRef:
                                    description: A bearer token.
                                    type: object
                                    required:
                                      - name
                                      - key
                                    properties:
                                      name:
                                        description: The name of a Secret in the same namespace.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      key:
                                        description: A key of that Secret.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[-._A-Za-z0-9]+$
                                  tls:
                                    description: Turns TLS on. `{}` verifies the server against the system's authorities.
                                    type: object
                                    properties:
                                      caSecretRef:
                                        description: PEM certificates of the authorities to trust, in place of the system's.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      certSecretRef:
                                        description: A PEM client certificate, for mutual TLS.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      keySecretRef:
                                        description: The client certificate's PEM private key.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      serverName:
                                        description: The name to expect in the server's certificate, if it is not the host's.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                      insecureSkipVerify:
                                        description: Accepts any certificate. For trials only.
                                        type: boolean
                                    x-kubernetes-validations:
                                      - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                                        message: certSecretRef needs keySecretRef.
                                        fieldPath: .certSecretRef
                                      - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                                        message: keySecretRef needs certSecretRef.
                                        fieldPath: .keySecretRef
                                x-kubernetes-validations:
                                  - rule: "!has(self.username) || has(self.passwordSecretRef)"
                                    message: username needs passwordSecretRef.
                                    fieldPath: .username
                                  - rule: "!has(self.passwordSecretRef) || has(self.username)"
                                    message: passwordSecretRef needs username.
                                    fieldPath: .passwordSecretRef
                                  - rule: "(has(self.username) ? 1 : 0) + (has(self.tokenSecretRef) ? 1 : 0) <= 1"
                                    message: Set at most one of username, tokenSecretRef.
                                  - rule: "!has(self.tls) || self.url.startsWith('https:')"
                                    message: tls needs an https url.
                                    fieldPath: .tls
                              subject:
                                description: The registry's subject. `<topic>-value` or `<topic>-key`, if left out.
                                type: string
                                minLength: 1
                                maxLength: 253
                              version:
                                description: The subject's version. The latest when a worker starts, if left out.
                                type: integer
                                minimum: 1
                                maximum: 2147483647
                            x-kubernetes-validations:
                              - rule: "!has(self.subject) || has(self.registry)"
                                message: subject needs registry.
                                fieldPath: .subject
                              - rule: "!has(self.version) || has(self.registry)"
                                message: version needs registry.
                                fieldPath: .version
                              - rule: "(has(self.schema) ? 1 : 0) + (has(self.version) ? 1 : 0) <= 1"
                                message: Set at most one of schema, version.
                          text:
                            description: UTF-8 text.
                            type: object
                          long:
                            description: A whole number in 8 bytes, as Kafka's `LongSerializer` writes it.
                            type: object
                          integer:
                            description: A whole number in 4 bytes, as Kafka's `IntegerSerializer` writes it.
                            type: object
                          avro:
                            description: "Avro: in a registry's framing with `registry`, else bare."
                            type: object
                            properties:
                              schema:
                                description: The schema. With `registry`, it is registered unless it is there already.
                                type: string
                                minLength: 1
                                maxLength: 262144
                              registry:
                                description: A Confluent-compatible schema registry.
                                type: object
                                required:
                                  - url
                                properties:
                                  url:
                                    description: The registry's address.
                                    type: string
                                    minLength: 1
                                    maxLength: 2048
                                    pattern: ^https?://[^/@\s]+(/\S*)?$
                                  username:
                                    description: The user or API key, for basic authentication.
                                    type: string
                                    minLength: 1
                                    maxLength: 253
                                  passwordSecretRef:
                                    description: The user's password.
                                    type: object
                                    required:
                                      - name
                                      - key
                                    properties:
                                      name:
                                        description: The name of a Secret in the same namespace.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      key:
                                        description: A key of that Secret.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[-._A-Za-z0-9]+$
                                  tokenSecretRef:
                                    description: A bearer token.
                                    type: object
                                    required:
                                      - name
                                      - key
                                    properties:
                                      name:
                                        description: The name of a Secret in the same namespace.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      key:
                                        description: A key of that Secret.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[-._A-Za-z0-9]+$
                                  tls:
                                    description: Turns TLS on. `{}` verifies the server against the system's authorities.
                                    type: object
                                    properties:
                                      caSecretRef:
                                        description: PEM certificates of the authorities to trust, in place of the system's.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      certSecretRef:
                                        description: A PEM client certificate, for mutual TLS.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      keySecretRef:
                                        description: The client certificate's PEM private key.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      serverName:
                                        description: The name to expect in the server's certificate, if it is not the host's.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                      insecureSkipVerify:
                                        description: Accepts any certificate. For trials only.
                                        type: boolean
                                    x-kubernetes-validations:
                                      - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                                        message: certSecretRef needs keySecretRef.
                                        fieldPath: .certSecretRef
                                      - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                                        message: keySecretRef needs certSecretRef.
                                        fieldPath: .keySecretRef
                                x-kubernetes-validations:
                                  - rule: "!has(self.username) || has(self.passwordSecretRef)"
                                    message: username needs passwordSecretRef.
                                    fieldPath: .username
                                  - rule: "!has(self.passwordSecretRef) || has(self.username)"
                                    message: passwordSecretRef needs username.
                                    fieldPath: .passwordSecretRef
                                  - rule: "(has(self.username) ? 1 : 0) + (has(self.tokenSecretRef) ? 1 : 0) <= 1"
                                    message: Set at most one of username, tokenSecretRef.
                                  - rule: "!has(self.tls) || self.url.startsWith('https:')"
                                    message: tls needs an https url.
                                    fieldPath: .tls
                              subject:
                                description: The registry's subject. `<topic>-value` or `<topic>-key`, if left out.
                                type: string
                                minLength: 1
                                maxLength: 253
                              version:
                                description: The subject's version. The latest when a worker starts, if left out.
                                type: integer
                                minimum: 1
                                maximum: 2147483647
                            x-kubernetes-validations:
                              - rule: "!has(self.subject) || has(self.registry)"
                                message: subject needs registry.
                                fieldPath: .subject
                              - rule: "!has(self.version) || has(self.registry)"
                                message: version needs registry.
                                fieldPath: .version
                              - rule: "(has(self.schema) ? 1 : 0) + (has(self.version) ? 1 : 0) <= 1"
                                message: Set at most one of schema, version.
                              - rule: has(self.schema) || has(self.registry)
                                message: Set at least one of schema, registry.
                          protobuf:
                            description: "Protobuf: in a registry's framing with `registry`, else bare."
                            type: object
                            properties:
                              schema:
                                description: The schema. With `registry`, it is registered unless it is there already.
                                type: string
                                minLength: 1
                                maxLength: 262144
                              registry:
                                description: A Confluent-compatible schema registry.
                                type: object
                                required:
                                  - url
                                properties:
                                  url:
                                    description: The registry's address.
                                    type: string
                                    minLength: 1
                                    maxLength: 2048
                                    pattern: ^https?://[^/@\s]+(/\S*)?$
                                  username:
                                    description: The user or API key, for basic authentication.
                                    type: string
                                    minLength: 1
                                    maxLength: 253
                                  passwordSecretRef:
                                    description: The user's password.
                                    type: object
                                    required:
                                      - name
                                      - key
                                    properties:
                                      name:
                                        description: The name of a Secret in the same namespace.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      key:
                                        description: A key of that Secret.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[-._A-Za-z0-9]+$
                                  tokenSecretRef:
                                    description: A bearer token.
                                    type: object
                                    required:
                                      - name
                                      - key
                                    properties:
                                      name:
                                        description: The name of a Secret in the same namespace.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      key:
                                        description: A key of that Secret.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[-._A-Za-z0-9]+$
                                  tls:
                                    description: Turns TLS on. `{}` verifies the server against the system's authorities.
                                    type: object
                                    properties:
                                      caSecretRef:
                                        description: PEM certificates of the authorities to trust, in place of the system's.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      certSecretRef:
                                        description: A PEM client certificate, for mutual TLS.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      keySecretRef:
                                        description: The client certificate's PEM private key.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      serverName:
                                        description: The name to expect in the server's certificate, if it is not the host's.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                      insecureSkipVerify:
                                        description: Accepts any certificate. For trials only.
                                        type: boolean
                                    x-kubernetes-validations:
                                      - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                                        message: certSecretRef needs keySecretRef.
                                        fieldPath: .certSecretRef
                                      - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                                        message: keySecretRef needs certSecretRef.
                                        fieldPath: .keySecretRef
                                x-kubernetes-validations:
                                  - rule: "!has(self.username) || has(self.passwordSecretRef)"
                                    message: username needs passwordSecretRef.
                                    fieldPath: .username
                                  - rule: "!has(self.passwordSecretRef) || has(self.username)"
                                    message: passwordSecretRef needs username.
                                    fieldPath: .passwordSecretRef
                                  - rule: "(has(self.username) ? 1 : 0) + (has(self.tokenSecretRef) ? 1 : 0) <= 1"
                                    message: Set at most one of username, tokenSecretRef.
                                  - rule: "!has(self.tls) || self.url.startsWith('https:')"
                                    message: tls needs an https url.
                                    fieldPath: .tls
                              subject:
                                description: The registry's subject. `<topic>-value` or `<topic>-key`, if left out.
                                type: string
                                minLength: 1
                                maxLength: 253
                              version:
                                description: The subject's version. The latest when a worker starts, if left out.
                                type: integer
                                minimum: 1
                                maximum: 2147483647
                              message:
                                description: The message's name. The schema's first, if left out.
                                type: string
                                minLength: 1
                                maxLength: 253
                            x-kubernetes-validations:
                              - rule: "!has(self.subject) || has(self.registry)"
                                message: subject needs registry.
                                fieldPath: .subject
                              - rule: "!has(self.version) || has(self.registry)"
                                message: version needs registry.
                                fieldPath: .version
                              - rule: "(has(self.schema) ? 1 : 0) + (has(self.version) ? 1 : 0) <= 1"
                                message: Set at most one of schema, version.
                              - rule: has(self.schema) || has(self.registry)
                                message: Set at least one of schema, registry.
                        x-kubernetes-validations:
                          - rule: "(has(self.json) ? 1 : 0) + (has(self.text) ? 1 : 0) + (has(self.long) ? 1 : 0) + (has(self.integer) ? 1 : 0) + (has(self.avro) ? 1 : 0) + (has(self.protobuf) ? 1 : 0) == 1"
                            message: Set exactly one of json, text, long, integer, avro, protobuf.
                      keyFormat:
                        description: How a result's key is written.
                        type: object
                        default:
                          text: {}
                        properties:
                          json:
                            description: JSON. With a JSON Schema, each result is checked against it.
                            type: object
                            properties:
                              schema:
                                description: The schema. With `registry`, it is registered unless it is there already.
                                type: string
                                minLength: 1
                                maxLength: 262144
                              registry:
                                description: A Confluent-compatible schema registry.
                                type: object
                                required:
                                  - url
                                properties:
                                  url:
                                    description: The registry's address.
                                    type: string
                                    minLength: 1
                                    maxLength: 2048
                                    pattern: ^https?://[^/@\s]+(/\S*)?$
                                  username:
                                    description: The user or API key, for basic authentication.
                                    type: string
                                    minLength: 1
                                    maxLength: 253
                                  passwordSecretRef:
                                    description: The user's password.
                                    type: object
                                    required:
                                      - name
                                      - key
                                    properties:
                                      name:
                                        description: The name of a Secret in the same namespace.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      key:
                                        description: A key of that Secret.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[-._A-Za-z0-9]+$
                                  tokenSecretRef:
                                    description: A bearer token.
                                    type: object
                                    required:
                                      - name
                                      - key
                                    properties:
                                      name:
                                        description: The name of a Secret in the same namespace.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      key:
                                        description: A key of that Secret.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[-._A-Za-z0-9]+$
                                  tls:
                                    description: Turns TLS on. `{}` verifies the server against the system's authorities.
                                    type: object
                                    properties:
                                      caSecretRef:
                                        description: PEM certificates of the authorities to trust, in place of the system's.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      certSecretRef:
                                        description: A PEM client certificate, for mutual TLS.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      keySecretRef:
                                        description: The client certificate's PEM private key.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      serverName:
                                        description: The name to expect in the server's certificate, if it is not the host's.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                      insecureSkipVerify:
                                        description: Accepts any certificate. For trials only.
                                        type: boolean
                                    x-kubernetes-validations:
                                      - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                                        message: certSecretRef needs keySecretRef.
                                        fieldPath: .certSecretRef
                                      - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                                        message: keySecretRef needs certSecretRef.
                                        fieldPath: .keySecretRef
                                x-kubernetes-validations:
                                  - rule: "!has(self.username) || has(self.passwordSecretRef)"
                                    message: username needs passwordSecretRef.
                                    fieldPath: .username
                                  - rule: "!has(self.passwordSecretRef) || has(self.username)"
                                    message: passwordSecretRef needs username.
                                    fieldPath: .passwordSecretRef
                                  - rule: "(has(self.username) ? 1 : 0) + (has(self.tokenSecretRef) ? 1 : 0) <= 1"
                                    message: Set at most one of username, tokenSecretRef.
                                  - rule: "!has(self.tls) || self.url.startsWith('https:')"
                                    message: tls needs an https url.
                                    fieldPath: .tls
                              subject:
                                description: The registry's subject. `<topic>-value` or `<topic>-key`, if left out.
                                type: string
                                minLength: 1
                                maxLength: 253
                              version:
                                description: The subject's version. The latest when a worker starts, if left out.
                                type: integer
                                minimum: 1
                                maximum: 2147483647
                            x-kubernetes-validations:
                              - rule: "!has(self.subject) || has(self.registry)"
                                message: subject needs registry.
                                fieldPath: .subject
                              - rule: "!has(self.version) || has(self.registry)"
                                message: version needs registry.
                                fieldPath: .version
                              - rule: "(has(self.schema) ? 1 : 0) + (has(self.version) ? 1 : 0) <= 1"
                                message: Set at most one of schema, version.
                          text:
                            description: UTF-8 text.
                            type: object
                          long:
                            description: A whole number in 8 bytes, as Kafka's `LongSerializer` writes it.
                            type: object
                          integer:
                            description: A whole number in 4 bytes, as Kafka's `IntegerSerializer` writes it.
                            type: object
                          avro:
                            description: "Avro: in a registry's framing with `registry`, else bare."
                            type: object
                            properties:
                              schema:
                                description: The schema. With `registry`, it is registered unless it is there already.
                                type: string
                                minLength: 1
                                maxLength: 262144
                              registry:
                                description: A Confluent-compatible schema registry.
                                type: object
                                required:
                                  - url
                                properties:
                                  url:
                                    description: The registry's address.
                                    type: string
                                    minLength: 1
                                    maxLength: 2048
                                    pattern: ^https?://[^/@\s]+(/\S*)?$
                                  username:
                                    description: The user or API key, for basic authentication.
                                    type: string
                                    minLength: 1
                                    maxLength: 253
                                  passwordSecretRef:
                                    description: The user's password.
                                    type: object
                                    required:
                                      - name
                                      - key
                                    properties:
                                      name:
                                        description: The name of a Secret in the same namespace.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      key:
                                        description: A key of that Secret.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[-._A-Za-z0-9]+$
                                  tokenSecretRef:
                                    description: A bearer token.
                                    type: object
                                    required:
                                      - name
                                      - key
                                    properties:
                                      name:
                                        description: The name of a Secret in the same namespace.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      key:
                                        description: A key of that Secret.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[-._A-Za-z0-9]+$
                                  tls:
                                    description: Turns TLS on. `{}` verifies the server against the system's authorities.
                                    type: object
                                    properties:
                                      caSecretRef:
                                        description: PEM certificates of the authorities to trust, in place of the system's.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      certSecretRef:
                                        description: A PEM client certificate, for mutual TLS.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      keySecretRef:
                                        description: The client certificate's PEM private key.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      serverName:
                                        description: The name to expect in the server's certificate, if it is not the host's.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                      insecureSkipVerify:
                                        description: Accepts any certificate. For trials only.
                                        type: boolean
                                    x-kubernetes-validations:
                                      - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                                        message: certSecretRef needs keySecretRef.
                                        fieldPath: .certSecretRef
                                      - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                                        message: keySecretRef needs certSecretRef.
                                        fieldPath: .keySecretRef
                                x-kubernetes-validations:
                                  - rule: "!has(self.username) || has(self.passwordSecretRef)"
                                    message: username needs passwordSecretRef.
                                    fieldPath: .username
                                  - rule: "!has(self.passwordSecretRef) || has(self.username)"
                                    message: passwordSecretRef needs username.
                                    fieldPath: .passwordSecretRef
                                  - rule: "(has(self.username) ? 1 : 0) + (has(self.tokenSecretRef) ? 1 : 0) <= 1"
                                    message: Set at most one of username, tokenSecretRef.
                                  - rule: "!has(self.tls) || self.url.startsWith('https:')"
                                    message: tls needs an https url.
                                    fieldPath: .tls
                              subject:
                                description: The registry's subject. `<topic>-value` or `<topic>-key`, if left out.
                                type: string
                                minLength: 1
                                maxLength: 253
                              version:
                                description: The subject's version. The latest when a worker starts, if left out.
                                type: integer
                                minimum: 1
                                maximum: 2147483647
                            x-kubernetes-validations:
                              - rule: "!has(self.subject) || has(self.registry)"
                                message: subject needs registry.
                                fieldPath: .subject
                              - rule: "!has(self.version) || has(self.registry)"
                                message: version needs registry.
                                fieldPath: .version
                              - rule: "(has(self.schema) ? 1 : 0) + (has(self.version) ? 1 : 0) <= 1"
                                message: Set at most one of schema, version.
                              - rule: has(self.schema) || has(self.registry)
                                message: Set at least one of schema, registry.
                          protobuf:
                            description: "Protobuf: in a registry's framing with `registry`, else bare."
                            type: object
                            properties:
                              schema:
                                description: The schema. With `registry`, it is registered unless it is there already.
                                type: string
                                minLength: 1
                                maxLength: 262144
                              registry:
                                description: A Confluent-compatible schema registry.
                                type: object
                                required:
                                  - url
                                properties:
                                  url:
                                    description: The registry's address.
                                    type: string
                                    minLength: 1
                                    maxLength: 2048
                                    pattern: ^https?://[^/@\s]+(/\S*)?$
                                  username:
                                    description: The user or API key, for basic authentication.
                                    type: string
                                    minLength: 1
                                    maxLength: 253
                                  passwordSecretRef:
                                    description: The user's password.
                                    type: object
                                    required:
                                      - name
                                      - key
                                    properties:
                                      name:
                                        description: The name of a Secret in the same namespace.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      key:
                                        description: A key of that Secret.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[-._A-Za-z0-9]+$
                                  tokenSecretRef:
                                    description: A bearer token.
                                    type: object
                                    required:
                                      - name
                                      - key
                                    properties:
                                      name:
                                        description: The name of a Secret in the same namespace.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      key:
                                        description: A key of that Secret.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                        pattern: ^[-._A-Za-z0-9]+$
                                  tls:
                                    description: Turns TLS on. `{}` verifies the server against the system's authorities.
                                    type: object
                                    properties:
                                      caSecretRef:
                                        description: PEM certificates of the authorities to trust, in place of the system's.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      certSecretRef:
                                        description: A PEM client certificate, for mutual TLS.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      keySecretRef:
                                        description: The client certificate's PEM private key.
                                        type: object
                                        required:
                                          - name
                                          - key
                                        properties:
                                          name:
                                            description: The name of a Secret in the same namespace.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          key:
                                            description: A key of that Secret.
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                            pattern: ^[-._A-Za-z0-9]+$
                                      serverName:
                                        description: The name to expect in the server's certificate, if it is not the host's.
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                      insecureSkipVerify:
                                        description: Accepts any certificate. For trials only.
                                        type: boolean
                                    x-kubernetes-validations:
                                      - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                                        message: certSecretRef needs keySecretRef.
                                        fieldPath: .certSecretRef
                                      - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                                        message: keySecretRef needs certSecretRef.
                                        fieldPath: .keySecretRef
                                x-kubernetes-validations:
                                  - rule: "!has(self.username) || has(self.passwordSecretRef)"
                                    message: username needs passwordSecretRef.
                                    fieldPath: .username
                                  - rule: "!has(self.passwordSecretRef) || has(self.username)"
                                    message: passwordSecretRef needs username.
                                    fieldPath: .passwordSecretRef
                                  - rule: "(has(self.username) ? 1 : 0) + (has(self.tokenSecretRef) ? 1 : 0) <= 1"
                                    message: Set at most one of username, tokenSecretRef.
                                  - rule: "!has(self.tls) || self.url.startsWith('https:')"
                                    message: tls needs an https url.
                                    fieldPath: .tls
                              subject:
                                description: The registry's subject. `<topic>-value` or `<topic>-key`, if left out.
                                type: string
                                minLength: 1
                                maxLength: 253
                              version:
                                description: The subject's version. The latest when a worker starts, if left out.
                                type: integer
                                minimum: 1
                                maximum: 2147483647
                              message:
                                description: The message's name. The schema's first, if left out.
                                type: string
                                minLength: 1
                                maxLength: 253
                            x-kubernetes-validations:
                              - rule: "!has(self.subject) || has(self.registry)"
                                message: subject needs registry.
                                fieldPath: .subject
                              - rule: "!has(self.version) || has(self.registry)"
                                message: version needs registry.
                                fieldPath: .version
                              - rule: "(has(self.schema) ? 1 : 0) + (has(self.version) ? 1 : 0) <= 1"
                                message: Set at most one of schema, version.
                              - rule: has(self.schema) || has(self.registry)
                                message: Set at least one of schema, registry.
                        x-kubernetes-validations:
                          - rule: "(has(self.json) ? 1 : 0) + (has(self.text) ? 1 : 0) + (has(self.long) ? 1 : 0) + (has(self.integer) ? 1 : 0) + (has(self.avro) ? 1 : 0) + (has(self.protobuf) ? 1 : 0) == 1"
                            message: Set exactly one of json, text, long, integer, avro, protobuf.
                      key:
                        description: Gives the record's key. The step's key, if left out.
                        type: string
                        minLength: 1
                        maxLength: 8192
                      headers:
                        description: The record's headers, by name.
                        type: object
                        additionalProperties:
                          description: Gives the header's value.
                          type: string
                          minLength: 1
                          maxLength: 8192
                        maxProperties: 64
                      tombstoneWhen:
                        description: Writes a tombstone in place of the result when it is true.
                        type: string
                        minLength: 1
                        maxLength: 8192
                deadLetter:
                  description: Where late and unusable records go, with their own bytes and the reason.
                  type: object
                  properties:
                    topic:
                      description: "`<resourcePrefix><namespace>.<flowId>.dead-letter` if left out."
                      type: string
                      minLength: 1
                      maxLength: 249
                      pattern: ^([.]{3,}|[-A-Za-z0-9_.]*[-A-Za-z0-9_][-A-Za-z0-9_.]*)$
                storeRef:
                  description: Where open windows are kept. In compacted topics, if left out.
                  type: object
                  required:
                    - name
                  properties:
                    name:
                      description: A WindowStore in the same namespace.
                      type: string
                      minLength: 1
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                flowId:
                  description: Names the flow's topics, group, transactions and rows. The flow's name, if left out. It cannot change.
                  type: string
                  minLength: 1
                  maxLength: 63
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                stateVersion:
                  description: Another number starts from empty state and `startFrom`. An earlier number resumes its state, if that was retained.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                  default: 0
                deletionPolicy:
                  description: "`Delete` removes the flow's internal topics and rows when the flow or a state version goes."
                  type: string
                  enum:
                    - Retain
                    - Delete
                  default: Retain
                restoreFrom:
                  description: A state version that has no state yet starts from this snapshot, in place of `startFrom`.
                  type: object
                  required:
                    - snapshot
                  properties:
                    snapshot:
                      description: A snapshot in the same namespace, on the same Kafka cluster.
                      type: string
                      minLength: 1
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                adoptFrom:
                  description: Takes over state that this other installation wrote.
                  type: string
                  minLength: 1
                  maxLength: 253
                shufflePartitions:
                  description: How many tasks share a keyed step.
                  type: integer
                  minimum: 1
                  maximum: 1024
                  default: 8
                commitInterval:
                  description: How often a task commits while it has changes. It commits sooner when a result is waiting, and less often while the flow catches up.
                  type: string
                  minLength: 1
                  maxLength: 32
                  pattern: ^([0-9]+(ms|s|m|h|d))+$
                  default: 1s
                  x-kubernetes-validations:
                    - rule: self.matches('[1-9]')
                      message: It must be longer than zero.
                replicas:
                  description: How many workers run. With `autoscaling`, only how many start.
                  type: integer
                  minimum: 0
                  maximum: 1024
                  default: 1
                autoscaling:
                  description: Lets the operator choose the number of workers from backlog, input rate and busy time.
                  type: object
                  required:
                    - maxReplicas
                  properties:
                    minReplicas:
                      description: The fewest workers.
                      type: integer
                      minimum: 1
                      maximum: 1024
                      default: 1
                    maxReplicas:
                      description: The most workers. There are never more than the flow has tasks.
                      type: integer
                      minimum: 1
                      maximum: 1024
                  x-kubernetes-validations:
                    - rule: self.minReplicas <= self.maxReplicas
                      message: maxReplicas must be at least minReplicas.
                      fieldPath: .maxReplicas
                suspend:
                  description: Stops the workers and keeps the state.
                  type: boolean
                  default: false
                worker:
                  description: The workers' pods.
                  type: object
                  properties:
                    image:
                      description: Pins the workers' image. Only where the operator was installed to allow it.
                      type: string
                      minLength: 1
                      maxLength: 512
                      pattern: ^\S+$
                    resources:
                      description: The worker container's resources. They replace the default requests whole.
                      type: object
                      properties:
                        requests:
                          description: What is reserved.
                          type: object
                          additionalProperties:
                            description: An amount.
                            anyOf:
                              - type: integer
                              - type: string
                            pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                            x-kubernetes-int-or-string: true
                          maxProperties: 64
                        limits:
                          description: What may be used. State that outgrows the memory limit goes to the local disk.
                          type: object
                          additionalProperties:
                            description: An amount.
                            anyOf:
                              - type: integer
                              - type: string
                            pattern: ^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                            x-kubernetes-int-or-string: true
                          maxProperties: 64
                    storage:
                      description: Each pod's local disk, for state that is not in memory. Losing it loses no state.
                      type: object
                      properties:
                        size:
                          description: How much it may hold. By default 10Gi.
                          type: string
                          minLength: 1
                          maxLength: 16
                          pattern: ^[1-9][0-9]*([.][0-9]+)?[MGT]i?$
                        storageClassName:
                          description: Makes it an ephemeral claim of this class, in place of an emptyDir.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    serviceAccountName:
                      description: The pods' service account, for a mesh or a cloud identity. Its token is not mounted.
                      type: string
                      minLength: 1
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    nodeSelector:
                      description: As in a Pod.
                      type: object
                      additionalProperties:
                        type: string
                        maxLength: 4096
                      maxProperties: 64
                    affinity:
                      description: As in a Pod.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    tolerations:
                      description: As in a Pod.
                      type: array
                      maxItems: 64
                      items:
                        description: A toleration.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    topologySpreadConstraints:
                      description: As in a Pod.
                      type: array
                      maxItems: 64
                      items:
                        description: A constraint.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    priorityClassName:
                      description: As in a Pod.
                      type: string
                      minLength: 1
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    podLabels:
                      description: More labels for the pods.
                      type: object
                      additionalProperties:
                        type: string
                        maxLength: 4096
                      maxProperties: 64
                      x-kubernetes-validations:
                        - rule: self.all(k, !k.startsWith('mullion.dev/') && k != 'app.kubernetes.io/name' && k != 'app.kubernetes.io/managed-by')
                          message: The operator sets app.kubernetes.io/name, app.kubernetes.io/managed-by and the keys under mullion.dev/. Use other keys.
                    podAnnotations:
                      description: More annotations for the pods.
                      type: object
                      additionalProperties:
                        type: string
                        maxLength: 4096
                      maxProperties: 64
                      x-kubernetes-validations:
                        - rule: self.all(k, !k.startsWith('mullion.dev/') && k != 'app.kubernetes.io/name' && k != 'app.kubernetes.io/managed-by')
                          message: The operator sets app.kubernetes.io/name, app.kubernetes.io/managed-by and the keys under mullion.dev/. Use other keys.
              x-kubernetes-validations:
                - rule: "(has(self.source) ? 1 : 0) + (has(self.sources) ? 1 : 0) == 1"
                  message: Set exactly one of source, sources.
                - rule: "(has(self.sink) ? 1 : 0) + (has(self.sinks) ? 1 : 0) == 1"
                  message: Set exactly one of sink, sinks.
                - rule: size(self.steps) > 0 || !has(self.source) || has(self.source.table) || !has(self.sink) || has(self.sink.from)
                  message: Add at least 1 step, or set sink.from to source to pass the source's events on as they are.
                  fieldPath: .steps
                - rule: "!has(self.sink) || !has(self.source) || has(self.source.kafka) || !(self.sink.topic in self.source.topics)"
                  message: The sink is also a source, so the flow would read its own results. Write to another topic.
                  fieldPath: .sink.topic
                - rule: "!has(self.deadLetter) || !has(self.deadLetter.topic) || (!has(self.source) || has(self.source.kafka) || !(self.deadLetter.topic in self.source.topics)) && (!has(self.sink) || self.deadLetter.topic != self.sink.topic)"
                  message: Dead letters need a topic of their own, apart from the source and the sink.
                  fieldPath: .deadLetter.topic
            status:
              description: What the operator last saw.
              type: object
              default:
                observedGeneration: -1
              properties:
                observedGeneration:
                  description: The generation that the operator last acted on, or -1 before it has.
                  type: integer
                  minimum: -1
                  maximum: 9007199254740991
                  format: int64
                conditions:
                  description: The state, as kstatus reads it.
                  type: array
                  maxItems: 64
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                  items:
                    description: One aspect of the state.
                    type: object
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                    properties:
                      type:
                        description: The aspect.
                        type: string
                        minLength: 1
                        maxLength: 316
                      status:
                        description: Whether it holds.
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        description: Why, in one word.
                        type: string
                        minLength: 1
                        maxLength: 1024
                        pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      message:
                        description: The cause and the fix.
                        type: string
                        maxLength: 32768
                      lastTransitionTime:
                        description: When `status` last changed.
                        type: string
                        minLength: 1
                        maxLength: 253
                        format: date-time
                      observedGeneration:
                        description: The generation that this describes.
                        type: integer
                        minimum: -1
                        maximum: 9007199254740991
                        format: int64
                replicas:
                  description: How many worker pods there are.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                readyReplicas:
                  description: How many of them are ready.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                selector:
                  description: Selects the workers' pods, for an autoscaler.
                  type: string
                  minLength: 1
                  maxLength: 1024
                sinks:
                  description: The topics that results go to, joined by commas.
                  type: string
                  minLength: 1
                  maxLength: 4096
                consumerGroup:
                  description: The workers' consumer group, for lag tools and KEDA.
                  type: string
                  minLength: 1
                  maxLength: 1024
                autoscaling:
                  description: What the autoscaler last decided. A new operator goes on from it.
                  type: object
                  required:
                    - replicas
                  properties:
                    replicas:
                      description: How many workers it wants.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                    tasks:
                      description: How many tasks the flow has, which bounds that.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                upgrade:
                  description: Present while an upgrade of the operator has yet to reach the flow's workers.
                  type: object
                  required:
                    - phase
                    - since
                  properties:
                    phase:
                      description: The flow waits for its turn, its workers are being replaced, or they have not come back.
                      type: string
                      enum:
                        - Waiting
                        - Rolling
                        - Failed
                    since:
                      description: When that phase began.
                      type: string
                      minLength: 1
                      maxLength: 253
                      format: date-time
                move:
                  description: Present while the state moves, or is read from a snapshot.
                  type: object
                  required:
                    - phase
                  properties:
                    phase:
                      description: How far it has come. The workers get the new spec between `Cutting` and `Copying`.
                      type: string
                      enum:
                        - Preparing
                        - Cutting
                        - Copying
                        - Cleaning
                    generation:
                      description: The generation that the state goes to. 0 for a restore.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                    fields:
                      description: The fields whose edit it carries out.
                      type: array
                      maxItems: 1024
                      items:
                        description: A field.
                        type: string
                        minLength: 1
                        maxLength: 1024
                    tasksDone:
                      description: How many tasks have finished this phase.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                    tasks:
                      description: How many must. It grows as the stages say how many tasks they have.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                installation:
                  description: This installation's id, for `adoptFrom` in another.
                  type: string
                  minLength: 1
                  maxLength: 253
                stateVersion:
                  description: The state version that the workers run on.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                warnings:
                  description: What works, but probably not as it was meant to.
                  type: array
                  maxItems: 64
                  items:
                    description: A warning.
                    type: string
                    minLength: 1
                    maxLength: 1024
                states:
                  description: The operator's record of what it has provisioned.
                  type: array
                  maxItems: 64
                  items:
                    description: One state version of the flow.
                    type: object
                    required:
                      - version
                      - phase
                      - owned
                      - topics
                      - accepted
                    properties:
                      version:
                        description: Its `stateVersion`.
                        type: integer
                        minimum: 0
                        maximum: 2147483647
                      phase:
                        description: Whether workers run on it, it is kept for a return, or it is being deleted.
                        type: string
                        enum:
                          - Active
                          - Retained
                          - Deleting
                      owned:
                        description: "This installation made its topics or has run on them, so `deletionPolicy: Delete` may remove them."
                        type: boolean
                      completed:
                        description: Every source has reached its `stopAt`.
                        type: boolean
                      disputed:
                        description: Another spec than `accepted` may have written the state, so the workers judge the next edit.
                        type: boolean
                      startedFrom:
                        description: The first source's `startFrom` as it was when its tasks were first seen to run.
                        type: string
                        minLength: 1
                        maxLength: 253
                      othersStartedFrom:
                        description: The same for the other sources, in order.
                        type: array
                        maxItems: 64
                        items:
                          description: A source's `startFrom`.
                          type: string
                          minLength: 1
                          maxLength: 253
                      sink:
                        description: The first sink, as it was last seen.
                        type: object
                        required:
                          - name
                          - id
                        properties:
                          name:
                            description: Its name.
                            type: string
                            minLength: 1
                            maxLength: 253
                          id:
                            description: Kafka's id for it.
                            type: string
                            minLength: 1
                            maxLength: 253
                          recreated:
                            description: It has had another id, so it lacks earlier results.
                            type: boolean
                      otherSinks:
                        description: The same for the topics of the other sinks.
                        type: array
                        maxItems: 64
                        items:
                          description: A sink's topic.
                          type: object
                          required:
                            - name
                            - id
                          properties:
                            name:
                              description: Its name.
                              type: string
                              minLength: 1
                              maxLength: 253
                            id:
                              description: Kafka's id for it.
                              type: string
                              minLength: 1
                              maxLength: 253
                            recreated:
                              description: It has had another id, so it lacks earlier results.
                              type: boolean
                      addedAggregates:
                        description: The aggregates that an edit added to a global window, whose open windows lack them.
                        type: array
                        maxItems: 4096
                        items:
                          description: Its field.
                          type: string
                          minLength: 1
                          maxLength: 1024
                      topics:
                        description: Its internal topics. A state topic that is lost is never made again.
                        type: array
                        maxItems: 64
                        items:
                          description: A topic.
                          type: object
                          required:
                            - name
                            - id
                          properties:
                            name:
                              description: Its name.
                              type: string
                              minLength: 1
                              maxLength: 253
                            id:
                              description: Kafka's id for it.
                              type: string
                              minLength: 1
                              maxLength: 253
                            stateOfStage:
                              description: The stage whose state log it is.
                              type: integer
                              minimum: 0
                              maximum: 2147483647
                      generation:
                        description: The set of topics and rows that holds its state. Each move begins another. 0 if left out.
                        type: integer
                        minimum: 0
                        maximum: 2147483647
                      formerTopics:
                        description: The topics that moves have left, and that are kept or have yet to be deleted.
                        type: array
                        maxItems: 256
                        items:
                          description: A topic.
                          type: string
                          minLength: 1
                          maxLength: 253
                      formerStores:
                        description: The stores that still hold rows of an earlier generation.
                        type: array
                        maxItems: 256
                        items:
                          description: A store.
                          type: object
                          required:
                            - name
                            - spec
                          properties:
                            name:
                              description: Its name.
                              type: string
                              minLength: 1
                              maxLength: 253
                            spec:
                              description: Its spec at the time, as JSON.
                              type: string
                              minLength: 1
                              maxLength: 1048576
                            retained:
                              description: "Its rows stay by `deletionPolicy: Retain`, so the store may be deleted."
                              type: boolean
                      target:
                        description: The spec that its state is moving to, as JSON. It becomes `accepted` at the switch.
                        type: string
                        minLength: 1
                        maxLength: 1048576
                      accepted:
                        description: The last spec that was accepted for it, as JSON. Workers run this while an edit is refused.
                        type: string
                        minLength: 1
                        maxLength: 1048576
          x-kubernetes-validations:
            - rule: size(self.metadata.name) <= 63
              message: A flow's name may have at most 63 characters.
            - rule: "(has(self.spec.flowId) ? self.spec.flowId : self.metadata.name) == (has(oldSelf.spec.flowId) ? oldSelf.spec.flowId : oldSelf.metadata.name)"
              message: flowId cannot change, since it names the flow's state. To start afresh, change stateVersion.
              fieldPath: .spec.flowId
---
# Source: mullion/templates/crds.yaml
# Written by "node api/generate.ts" from the schemas in api/. Edit those.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: flowsnapshots.mullion.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false
spec:
  group: mullion.dev
  scope: Namespaced
  names:
    kind: FlowSnapshot
    listKind: FlowSnapshotList
    plural: flowsnapshots
    singular: flowsnapshot
    shortNames:
      - fsnap
    categories:
      - mullion
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Flow
          type: string
          jsonPath: .spec.flowRef.name
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Taken
          type: date
          jsonPath: .status.time
        - name: Bytes
          type: integer
          jsonPath: .status.sizeBytes
        - name: Watermark
          type: string
          jsonPath: .status.watermark
        - name: Topic
          type: string
          jsonPath: .status.topic
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          description: A flow's state and positions at one cut, in a topic of its own. It outlives the flow.
          type: object
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              description: Which flow to take a snapshot of.
              type: object
              required:
                - flowRef
              properties:
                flowRef:
                  description: The flow. The snapshot is taken once, as soon as that flow runs.
                  type: object
                  required:
                    - name
                  properties:
                    name:
                      description: An AggregationFlow in the same namespace.
                      type: string
                      minLength: 1
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  x-kubernetes-validations:
                    - rule: self.name == oldSelf.name
                      message: flowRef cannot change, since a snapshot is taken once. Create another FlowSnapshot.
                deletionPolicy:
                  description: Whether the snapshot's topic is deleted with this object.
                  type: string
                  enum:
                    - Retain
                    - Delete
                  default: Retain
            status:
              description: What the operator last saw.
              type: object
              default:
                observedGeneration: -1
              properties:
                observedGeneration:
                  description: The generation that the operator last acted on, or -1 before it has.
                  type: integer
                  minimum: -1
                  maximum: 9007199254740991
                  format: int64
                conditions:
                  description: The state, as kstatus reads it.
                  type: array
                  maxItems: 64
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                  items:
                    description: One aspect of the state.
                    type: object
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                    properties:
                      type:
                        description: The aspect.
                        type: string
                        minLength: 1
                        maxLength: 316
                      status:
                        description: Whether it holds.
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        description: Why, in one word.
                        type: string
                        minLength: 1
                        maxLength: 1024
                        pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      message:
                        description: The cause and the fix.
                        type: string
                        maxLength: 32768
                      lastTransitionTime:
                        description: When `status` last changed.
                        type: string
                        minLength: 1
                        maxLength: 253
                        format: date-time
                      observedGeneration:
                        description: The generation that this describes.
                        type: integer
                        minimum: -1
                        maximum: 9007199254740991
                        format: int64
                topic:
                  description: The topic that holds it.
                  type: string
                  minLength: 1
                  maxLength: 253
                time:
                  description: When it became whole.
                  type: string
                  minLength: 1
                  maxLength: 253
                  format: date-time
                watermark:
                  description: The lowest watermark of the flow's tasks at the cut.
                  type: string
                  minLength: 1
                  maxLength: 253
                  format: date-time
                sizeBytes:
                  description: How much state it holds.
                  type: integer
                  minimum: 0
                  maximum: 9007199254740991
                  format: int64
                owned:
                  description: "The topic was made for this object, so `deletionPolicy: Delete` may remove it."
                  type: boolean
                origin:
                  description: Where it was taken. With this the snapshot needs its flow no more.
                  type: object
                  required:
                    - flowId
                    - stateVersion
                    - kafka
                  properties:
                    flowId:
                      description: The flow's id.
                      type: string
                      minLength: 1
                      maxLength: 253
                    stateVersion:
                      description: The flow's `stateVersion`.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                    kafka:
                      description: The flow's Kafka settings, as JSON. They name Secrets, and hold no value of one.
                      type: string
                      minLength: 1
                      maxLength: 1048576
          x-kubernetes-validations:
            - rule: size(self.metadata.name) <= 63
              message: A snapshot's name may have at most 63 characters.
---
# Source: mullion/templates/crds.yaml
# Written by "node api/generate.ts" from the schemas in api/. Edit those.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kafkaconnections.mullion.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false
spec:
  group: mullion.dev
  scope: Namespaced
  names:
    kind: KafkaConnection
    listKind: KafkaConnectionList
    plural: kafkaconnections
    singular: kafkaconnection
    shortNames:
      - kconn
    categories:
      - mullion
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Broker
          type: string
          jsonPath: .spec.bootstrapServers[0]
        - name: Flows
          type: integer
          jsonPath: .status.flows
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          description: The address, login and topic settings of a Kafka cluster. Many flows can share one.
          type: object
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              description: How to reach a Kafka cluster, and how flows make their topics on it.
              type: object
              required:
                - bootstrapServers
              properties:
                bootstrapServers:
                  description: The brokers to ask first.
                  type: array
                  maxItems: 64
                  minItems: 1
                  items:
                    description: A broker.
                    type: string
                    minLength: 1
                    maxLength: 261
                    pattern: ^([-A-Za-z0-9_.]+|\[[0-9A-Fa-f:.]+\]):[0-9]{1,5}$
                tls:
                  description: Turns TLS on. `{}` verifies the server against the system's authorities.
                  type: object
                  properties:
                    caSecretRef:
                      description: PEM certificates of the authorities to trust, in place of the system's.
                      type: object
                      required:
                        - name
                        - key
                      properties:
                        name:
                          description: The name of a Secret in the same namespace.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        key:
                          description: A key of that Secret.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[-._A-Za-z0-9]+$
                    certSecretRef:
                      description: A PEM client certificate, for mutual TLS.
                      type: object
                      required:
                        - name
                        - key
                      properties:
                        name:
                          description: The name of a Secret in the same namespace.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        key:
                          description: A key of that Secret.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[-._A-Za-z0-9]+$
                    keySecretRef:
                      description: The client certificate's PEM private key.
                      type: object
                      required:
                        - name
                        - key
                      properties:
                        name:
                          description: The name of a Secret in the same namespace.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        key:
                          description: A key of that Secret.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[-._A-Za-z0-9]+$
                    serverName:
                      description: The name to expect in the server's certificate, if it is not the host's.
                      type: string
                      minLength: 1
                      maxLength: 253
                    insecureSkipVerify:
                      description: Accepts any certificate. For trials only.
                      type: boolean
                  x-kubernetes-validations:
                    - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                      message: certSecretRef needs keySecretRef.
                      fieldPath: .certSecretRef
                    - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                      message: keySecretRef needs certSecretRef.
                      fieldPath: .keySecretRef
                sasl:
                  description: Logs in with SASL.
                  type: object
                  required:
                    - mechanism
                  properties:
                    mechanism:
                      description: The SASL mechanism.
                      type: string
                      enum:
                        - PLAIN
                        - SCRAM-SHA-256
                        - SCRAM-SHA-512
                        - OAUTHBEARER
                    username:
                      description: The user.
                      type: string
                      minLength: 1
                      maxLength: 253
                    usernameSecretRef:
                      description: The user, from a Secret.
                      type: object
                      required:
                        - name
                        - key
                      properties:
                        name:
                          description: The name of a Secret in the same namespace.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        key:
                          description: A key of that Secret.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[-._A-Za-z0-9]+$
                    passwordSecretRef:
                      description: The user's password.
                      type: object
                      required:
                        - name
                        - key
                      properties:
                        name:
                          description: The name of a Secret in the same namespace.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        key:
                          description: A key of that Secret.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[-._A-Za-z0-9]+$
                    oauth:
                      description: The client credentials grant, for OAUTHBEARER.
                      type: object
                      required:
                        - tokenUrl
                        - clientId
                        - clientSecretRef
                      properties:
                        tokenUrl:
                          description: The token endpoint.
                          type: string
                          minLength: 1
                          maxLength: 2048
                          pattern: ^https?://[^/@\s]+(/\S*)?$
                        clientId:
                          description: The OAuth client.
                          type: string
                          minLength: 1
                          maxLength: 253
                        clientSecretRef:
                          description: The OAuth client's secret.
                          type: object
                          required:
                            - name
                            - key
                          properties:
                            name:
                              description: The name of a Secret in the same namespace.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            key:
                              description: A key of that Secret.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[-._A-Za-z0-9]+$
                        scope:
                          description: The scope to ask for.
                          type: string
                          minLength: 1
                          maxLength: 1024
                        audience:
                          description: The audience to ask for.
                          type: string
                          minLength: 1
                          maxLength: 1024
                        extensions:
                          description: SASL extensions to send with the token, such as logicalCluster.
                          type: object
                          additionalProperties:
                            type: string
                            maxLength: 4096
                          maxProperties: 64
                          x-kubernetes-validations:
                            - rule: self.all(name, name.matches('^[A-Za-z]+$') && name != 'auth')
                              message: A name must be letters only, and not auth.
                        tls:
                          description: Turns TLS on. `{}` verifies the server against the system's authorities.
                          type: object
                          properties:
                            caSecretRef:
                              description: PEM certificates of the authorities to trust, in place of the system's.
                              type: object
                              required:
                                - name
                                - key
                              properties:
                                name:
                                  description: The name of a Secret in the same namespace.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                key:
                                  description: A key of that Secret.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                  pattern: ^[-._A-Za-z0-9]+$
                            certSecretRef:
                              description: A PEM client certificate, for mutual TLS.
                              type: object
                              required:
                                - name
                                - key
                              properties:
                                name:
                                  description: The name of a Secret in the same namespace.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                key:
                                  description: A key of that Secret.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                  pattern: ^[-._A-Za-z0-9]+$
                            keySecretRef:
                              description: The client certificate's PEM private key.
                              type: object
                              required:
                                - name
                                - key
                              properties:
                                name:
                                  description: The name of a Secret in the same namespace.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                key:
                                  description: A key of that Secret.
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                  pattern: ^[-._A-Za-z0-9]+$
                            serverName:
                              description: The name to expect in the server's certificate, if it is not the host's.
                              type: string
                              minLength: 1
                              maxLength: 253
                            insecureSkipVerify:
                              description: Accepts any certificate. For trials only.
                              type: boolean
                          x-kubernetes-validations:
                            - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                              message: certSecretRef needs keySecretRef.
                              fieldPath: .certSecretRef
                            - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                              message: keySecretRef needs certSecretRef.
                              fieldPath: .keySecretRef
                  x-kubernetes-validations:
                    - rule: "(has(self.username) ? 1 : 0) + (has(self.usernameSecretRef) ? 1 : 0) <= 1"
                      message: Set at most one of username, usernameSecretRef.
                    - rule: "self.mechanism == 'OAUTHBEARER' ? has(self.oauth) && !has(self.passwordSecretRef) : !has(self.oauth) && has(self.passwordSecretRef) && (has(self.username) || has(self.usernameSecretRef))"
                      message: OAUTHBEARER takes oauth. The other mechanisms take a username and passwordSecretRef.
                clientId:
                  description: The client id that brokers see, for quotas and logs.
                  type: string
                  minLength: 1
                  maxLength: 253
                compression:
                  description: "Compresses all that workers write: results, dead letters, shuffles and state. `None` if left out."
                  type: string
                  enum:
                    - None
                    - Gzip
                    - Zstd
                resourcePrefix:
                  description: Starts the name of every internal topic, group and transaction, so that one prefixed ACL covers them. `mullion.` if left out.
                  type: string
                  minLength: 1
                  maxLength: 64
                  pattern: ^[-A-Za-z0-9_.]+$
                topics:
                  description: How the topics that a flow needs are made.
                  type: object
                  properties:
                    replicationFactor:
                      description: The broker's default if left out.
                      type: integer
                      minimum: 1
                      maximum: 32767
                    config:
                      description: More settings for the topics that Mullion creates, such as min.insync.replicas.
                      type: object
                      additionalProperties:
                        type: string
                        maxLength: 4096
                      maxProperties: 64
                      x-kubernetes-validations:
                        - rule: "!('cleanup.policy' in self) && !('retention.ms' in self) && !('retention.bytes' in self) && !('unclean.leader.election.enable' in self)"
                          message: Exact results depend on cleanup.policy, retention.ms, retention.bytes, unclean.leader.election.enable, so Mullion sets them. To choose them for the sink or dead letters, create that topic yourself.
                        - rule: "!('max.message.bytes' in self) || self['max.message.bytes'].matches('^[1-9][0-9]{6,9}$')"
                          message: max.message.bytes must be at least 1000000, to hold a state entry.
                    provisioning:
                      description: "`Verify` only checks topics that an administrator has made. `Create` if left out."
                      type: string
                      enum:
                        - Create
                        - Verify
            status:
              description: What the operator last saw.
              type: object
              default:
                observedGeneration: -1
              properties:
                observedGeneration:
                  description: The generation that the operator last acted on, or -1 before it has.
                  type: integer
                  minimum: -1
                  maximum: 9007199254740991
                  format: int64
                conditions:
                  description: The state, as kstatus reads it.
                  type: array
                  maxItems: 64
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                  items:
                    description: One aspect of the state.
                    type: object
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                    properties:
                      type:
                        description: The aspect.
                        type: string
                        minLength: 1
                        maxLength: 316
                      status:
                        description: Whether it holds.
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        description: Why, in one word.
                        type: string
                        minLength: 1
                        maxLength: 1024
                        pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      message:
                        description: The cause and the fix.
                        type: string
                        maxLength: 32768
                      lastTransitionTime:
                        description: When `status` last changed.
                        type: string
                        minLength: 1
                        maxLength: 253
                        format: date-time
                      observedGeneration:
                        description: The generation that this describes.
                        type: integer
                        minimum: -1
                        maximum: 9007199254740991
                        format: int64
                flows:
                  description: How many flows use it.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
---
# Source: mullion/templates/crds.yaml
# Written by "node api/generate.ts" from the schemas in api/. Edit those.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: windowstores.mullion.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false
spec:
  group: mullion.dev
  scope: Namespaced
  names:
    kind: WindowStore
    listKind: WindowStoreList
    plural: windowstores
    singular: windowstore
    shortNames:
      - wstore
    categories:
      - mullion
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Backend
          type: string
          jsonPath: .status.backend
        - name: Flows
          type: integer
          jsonPath: .status.flows
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          description: A place where flows keep their open windows. Many flows can share one.
          type: object
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              description: Where flows keep their open windows. Set exactly one backend.
              type: object
              properties:
                provisioning:
                  description: "`Verify` only checks tables that an administrator has made."
                  type: string
                  enum:
                    - Create
                    - Verify
                  default: Create
                deletionPolicy:
                  description: "`Delete` drops the tables that the operator made when the store goes."
                  type: string
                  enum:
                    - Retain
                    - Delete
                  default: Retain
                syncInterval:
                  description: How often the tables, or a Kafka store's standby caches, catch up.
                  type: string
                  minLength: 1
                  maxLength: 32
                  pattern: ^([0-9]+(ms|s|m|h|d))+$
                  default: 5s
                  x-kubernetes-validations:
                    - rule: self.matches('[1-9]')
                      message: It must be longer than zero.
                keepClosed:
                  description: A closed window's row stays at least this long.
                  type: string
                  minLength: 1
                  maxLength: 32
                  pattern: ^([0-9]+(ms|s|m|h|d))+$
                  default: 1h
                kafka:
                  description: Compacted topics, on each flow's own cluster.
                  type: object
                  properties:
                    replicationFactor:
                      description: The state topics' replication factor.
                      type: integer
                      minimum: 1
                      maximum: 32767
                    topicConfig:
                      description: More settings for the state topics.
                      type: object
                      additionalProperties:
                        type: string
                        maxLength: 4096
                      maxProperties: 64
                      x-kubernetes-validations:
                        - rule: "!('cleanup.policy' in self) && !('retention.ms' in self) && !('retention.bytes' in self) && !('unclean.leader.election.enable' in self)"
                          message: Exact results depend on cleanup.policy, retention.ms, retention.bytes, unclean.leader.election.enable, so Mullion sets them. To choose them for the sink or dead letters, create that topic yourself.
                        - rule: "!('max.message.bytes' in self) || self['max.message.bytes'].matches('^[1-9][0-9]{6,9}$')"
                          message: max.message.bytes must be at least 1000000, to hold a state entry.
                    standbyReplicas:
                      description: How many other workers keep a warm copy of each task.
                      type: integer
                      minimum: 0
                      maximum: 8
                      default: 0
                postgres:
                  description: A PostgreSQL table, with a view of its open windows.
                  type: object
                  properties:
                    host:
                      description: The primary, or a pooler.
                      type: string
                      minLength: 1
                      maxLength: 253
                      pattern: ^[-A-Za-z0-9_.:]+$
                    port:
                      description: "Its port: 5432 if left out."
                      type: integer
                      minimum: 1
                      maximum: 65535
                    database:
                      description: "The database: the user's name if left out."
                      type: string
                      minLength: 1
                      maxLength: 253
                    uriSecretRef:
                      description: A postgresql:// URI, in place of host, port, database and credentials.
                      type: object
                      required:
                        - name
                        - key
                      properties:
                        name:
                          description: The name of a Secret in the same namespace.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        key:
                          description: A key of that Secret.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[-._A-Za-z0-9]+$
                    schema:
                      description: The schema.
                      type: string
                      minLength: 1
                      maxLength: 58
                      default: mullion
                      pattern: ^[ -~]+$
                    table:
                      description: The table. Its view is named `open_<table>`.
                      type: string
                      minLength: 1
                      maxLength: 58
                      default: windows
                      pattern: ^[ -~]+$
                    username:
                      description: The user.
                      type: string
                      minLength: 1
                      maxLength: 253
                    usernameSecretRef:
                      description: The user, from a Secret.
                      type: object
                      required:
                        - name
                        - key
                      properties:
                        name:
                          description: The name of a Secret in the same namespace.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        key:
                          description: A key of that Secret.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[-._A-Za-z0-9]+$
                    passwordSecretRef:
                      description: The user's password.
                      type: object
                      required:
                        - name
                        - key
                      properties:
                        name:
                          description: The name of a Secret in the same namespace.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        key:
                          description: A key of that Secret.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[-._A-Za-z0-9]+$
                    tls:
                      description: Turns TLS on. `{}` verifies the server against the system's authorities.
                      type: object
                      properties:
                        caSecretRef:
                          description: PEM certificates of the authorities to trust, in place of the system's.
                          type: object
                          required:
                            - name
                            - key
                          properties:
                            name:
                              description: The name of a Secret in the same namespace.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            key:
                              description: A key of that Secret.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[-._A-Za-z0-9]+$
                        certSecretRef:
                          description: A PEM client certificate, for mutual TLS.
                          type: object
                          required:
                            - name
                            - key
                          properties:
                            name:
                              description: The name of a Secret in the same namespace.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            key:
                              description: A key of that Secret.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[-._A-Za-z0-9]+$
                        keySecretRef:
                          description: The client certificate's PEM private key.
                          type: object
                          required:
                            - name
                            - key
                          properties:
                            name:
                              description: The name of a Secret in the same namespace.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            key:
                              description: A key of that Secret.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[-._A-Za-z0-9]+$
                        serverName:
                          description: The name to expect in the server's certificate, if it is not the host's.
                          type: string
                          minLength: 1
                          maxLength: 253
                        insecureSkipVerify:
                          description: Accepts any certificate. For trials only.
                          type: boolean
                      x-kubernetes-validations:
                        - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                          message: certSecretRef needs keySecretRef.
                          fieldPath: .certSecretRef
                        - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                          message: keySecretRef needs certSecretRef.
                          fieldPath: .keySecretRef
                  x-kubernetes-validations:
                    - rule: "(has(self.host) ? 1 : 0) + (has(self.uriSecretRef) ? 1 : 0) == 1"
                      message: Set exactly one of host, uriSecretRef.
                    - rule: "!has(self.port) || has(self.host)"
                      message: port needs host.
                      fieldPath: .port
                    - rule: "!has(self.database) || has(self.host)"
                      message: database needs host.
                      fieldPath: .database
                    - rule: "(has(self.username) ? 1 : 0) + (has(self.usernameSecretRef) ? 1 : 0) <= 1"
                      message: Set at most one of username, usernameSecretRef.
                    - rule: "!has(self.host) || has(self.username) || has(self.usernameSecretRef)"
                      message: host needs username or usernameSecretRef.
                cassandra:
                  description: Cassandra tables.
                  type: object
                  required:
                    - contactPoints
                    - localDataCenter
                  properties:
                    contactPoints:
                      description: The nodes to ask first.
                      type: array
                      maxItems: 64
                      minItems: 1
                      items:
                        description: A node.
                        type: string
                        minLength: 1
                        maxLength: 261
                        pattern: ^([-A-Za-z0-9_.]+|\[[0-9A-Fa-f:.]+\]):[0-9]{1,5}$
                    localDataCenter:
                      description: The data centre to read and write in.
                      type: string
                      minLength: 1
                      maxLength: 253
                    keyspace:
                      description: The keyspace.
                      type: string
                      minLength: 1
                      maxLength: 40
                      default: mullion
                      pattern: ^[a-z][a-z0-9_]*$
                    replication:
                      description: "Copies by data centre, for a keyspace that the operator makes. Left out: 3 in the local one, or as many as it has nodes."
                      type: object
                      additionalProperties:
                        description: How many copies.
                        type: integer
                        minimum: 1
                        maximum: 16
                      maxProperties: 64
                      minProperties: 1
                    table:
                      description: The table of entries. `<table>_ranges` lists its partitions.
                      type: string
                      minLength: 1
                      maxLength: 40
                      default: windows
                      pattern: ^[a-z][a-z0-9_]*$
                    windowTable:
                      description: The table that tells when each key's open windows started.
                      type: string
                      minLength: 1
                      maxLength: 40
                      default: open_windows
                      pattern: ^[a-z][a-z0-9_]*$
                    driver:
                      description: The driver's settings.
                      type: object
                      default: {}
                      properties:
                        protocolVersion:
                          description: "The native protocol: negotiated if left out."
                          type: integer
                          minimum: 3
                          maximum: 4
                        connectTimeout:
                          description: How long connecting to a node may take.
                          type: string
                          minLength: 1
                          maxLength: 32
                          pattern: ^([0-9]+(ms|s|m|h|d))+$
                          default: 5s
                          x-kubernetes-validations:
                            - rule: self.matches('[1-9]')
                              message: It must be longer than zero.
                        readTimeout:
                          description: How long a node's answer may take.
                          type: string
                          minLength: 1
                          maxLength: 32
                          pattern: ^([0-9]+(ms|s|m|h|d))+$
                          default: 12s
                          x-kubernetes-validations:
                            - rule: self.matches('[1-9]')
                              message: It must be longer than zero.
                        consistency:
                          description: For reads and writes. Weaker levels could lose state.
                          type: string
                          enum:
                            - LOCAL_QUORUM
                            - QUORUM
                            - EACH_QUORUM
                            - ALL
                          default: LOCAL_QUORUM
                    username:
                      description: The user.
                      type: string
                      minLength: 1
                      maxLength: 253
                    usernameSecretRef:
                      description: The user, from a Secret.
                      type: object
                      required:
                        - name
                        - key
                      properties:
                        name:
                          description: The name of a Secret in the same namespace.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        key:
                          description: A key of that Secret.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[-._A-Za-z0-9]+$
                    passwordSecretRef:
                      description: The user's password.
                      type: object
                      required:
                        - name
                        - key
                      properties:
                        name:
                          description: The name of a Secret in the same namespace.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        key:
                          description: A key of that Secret.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[-._A-Za-z0-9]+$
                    tls:
                      description: Turns TLS on. `{}` verifies the server against the system's authorities.
                      type: object
                      properties:
                        caSecretRef:
                          description: PEM certificates of the authorities to trust, in place of the system's.
                          type: object
                          required:
                            - name
                            - key
                          properties:
                            name:
                              description: The name of a Secret in the same namespace.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            key:
                              description: A key of that Secret.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[-._A-Za-z0-9]+$
                        certSecretRef:
                          description: A PEM client certificate, for mutual TLS.
                          type: object
                          required:
                            - name
                            - key
                          properties:
                            name:
                              description: The name of a Secret in the same namespace.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            key:
                              description: A key of that Secret.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[-._A-Za-z0-9]+$
                        keySecretRef:
                          description: The client certificate's PEM private key.
                          type: object
                          required:
                            - name
                            - key
                          properties:
                            name:
                              description: The name of a Secret in the same namespace.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            key:
                              description: A key of that Secret.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[-._A-Za-z0-9]+$
                        serverName:
                          description: The name to expect in the server's certificate, if it is not the host's.
                          type: string
                          minLength: 1
                          maxLength: 253
                        insecureSkipVerify:
                          description: Accepts any certificate. For trials only.
                          type: boolean
                      x-kubernetes-validations:
                        - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                          message: certSecretRef needs keySecretRef.
                          fieldPath: .certSecretRef
                        - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                          message: keySecretRef needs certSecretRef.
                          fieldPath: .keySecretRef
                  x-kubernetes-validations:
                    - rule: "(has(self.username) ? 1 : 0) + (has(self.usernameSecretRef) ? 1 : 0) <= 1"
                      message: Set at most one of username, usernameSecretRef.
                    - rule: has(self.passwordSecretRef) == (has(self.username) || has(self.usernameSecretRef))
                      message: Set both a username and passwordSecretRef, or neither.
                    - rule: self.windowTable != self.table && self.windowTable != self.table + '_ranges'
                      message: windowTable needs a name of its own.
                      fieldPath: .windowTable
                ignite:
                  description: An SQL table of Ignite 2.
                  type: object
                  required:
                    - endpoints
                  properties:
                    endpoints:
                      description: Thin client endpoints.
                      type: array
                      maxItems: 64
                      minItems: 1
                      items:
                        description: A node.
                        type: string
                        minLength: 1
                        maxLength: 261
                        pattern: ^([-A-Za-z0-9_.]+|\[[0-9A-Fa-f:.]+\]):[0-9]{1,5}$
                    table:
                      description: The table, and the cache's name.
                      type: string
                      minLength: 1
                      maxLength: 40
                      default: windows
                      pattern: ^[a-z][a-z0-9_]*$
                    backups:
                      description: How many more copies of each row a table that the operator makes has.
                      type: integer
                      minimum: 0
                      maximum: 16
                      default: 1
                    username:
                      description: The user.
                      type: string
                      minLength: 1
                      maxLength: 253
                    usernameSecretRef:
                      description: The user, from a Secret.
                      type: object
                      required:
                        - name
                        - key
                      properties:
                        name:
                          description: The name of a Secret in the same namespace.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        key:
                          description: A key of that Secret.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[-._A-Za-z0-9]+$
                    passwordSecretRef:
                      description: The user's password.
                      type: object
                      required:
                        - name
                        - key
                      properties:
                        name:
                          description: The name of a Secret in the same namespace.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        key:
                          description: A key of that Secret.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[-._A-Za-z0-9]+$
                    tls:
                      description: Turns TLS on. `{}` verifies the server against the system's authorities.
                      type: object
                      properties:
                        caSecretRef:
                          description: PEM certificates of the authorities to trust, in place of the system's.
                          type: object
                          required:
                            - name
                            - key
                          properties:
                            name:
                              description: The name of a Secret in the same namespace.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            key:
                              description: A key of that Secret.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[-._A-Za-z0-9]+$
                        certSecretRef:
                          description: A PEM client certificate, for mutual TLS.
                          type: object
                          required:
                            - name
                            - key
                          properties:
                            name:
                              description: The name of a Secret in the same namespace.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            key:
                              description: A key of that Secret.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[-._A-Za-z0-9]+$
                        keySecretRef:
                          description: The client certificate's PEM private key.
                          type: object
                          required:
                            - name
                            - key
                          properties:
                            name:
                              description: The name of a Secret in the same namespace.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            key:
                              description: A key of that Secret.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[-._A-Za-z0-9]+$
                        serverName:
                          description: The name to expect in the server's certificate, if it is not the host's.
                          type: string
                          minLength: 1
                          maxLength: 253
                        insecureSkipVerify:
                          description: Accepts any certificate. For trials only.
                          type: boolean
                      x-kubernetes-validations:
                        - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                          message: certSecretRef needs keySecretRef.
                          fieldPath: .certSecretRef
                        - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                          message: keySecretRef needs certSecretRef.
                          fieldPath: .keySecretRef
                  x-kubernetes-validations:
                    - rule: "(has(self.username) ? 1 : 0) + (has(self.usernameSecretRef) ? 1 : 0) <= 1"
                      message: Set at most one of username, usernameSecretRef.
                    - rule: has(self.passwordSecretRef) == (has(self.username) || has(self.usernameSecretRef))
                      message: Set both a username and passwordSecretRef, or neither.
                adapter:
                  description: A gRPC stream adapter in front of Kafka.
                  type: object
                  required:
                    - endpoint
                    - topic
                  properties:
                    endpoint:
                      description: The adapter.
                      type: string
                      minLength: 1
                      maxLength: 261
                      pattern: ^([-A-Za-z0-9_.]+|\[[0-9A-Fa-f:.]+\]):[0-9]{1,5}$
                    topic:
                      description: The compacted topic behind it. It must be on the adapter's allow-list.
                      type: string
                      minLength: 1
                      maxLength: 249
                      pattern: ^([.]{3,}|[-A-Za-z0-9_.]*[-A-Za-z0-9_][-A-Za-z0-9_.]*)$
                    tokenSecretRef:
                      description: The adapter's token.
                      type: object
                      required:
                        - name
                        - key
                      properties:
                        name:
                          description: The name of a Secret in the same namespace.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        key:
                          description: A key of that Secret.
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[-._A-Za-z0-9]+$
                    tls:
                      description: Turns TLS on. `{}` verifies the server against the system's authorities.
                      type: object
                      properties:
                        caSecretRef:
                          description: PEM certificates of the authorities to trust, in place of the system's.
                          type: object
                          required:
                            - name
                            - key
                          properties:
                            name:
                              description: The name of a Secret in the same namespace.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            key:
                              description: A key of that Secret.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[-._A-Za-z0-9]+$
                        certSecretRef:
                          description: A PEM client certificate, for mutual TLS.
                          type: object
                          required:
                            - name
                            - key
                          properties:
                            name:
                              description: The name of a Secret in the same namespace.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            key:
                              description: A key of that Secret.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[-._A-Za-z0-9]+$
                        keySecretRef:
                          description: The client certificate's PEM private key.
                          type: object
                          required:
                            - name
                            - key
                          properties:
                            name:
                              description: The name of a Secret in the same namespace.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            key:
                              description: A key of that Secret.
                              type: string
                              minLength: 1
                              maxLength: 253
                              pattern: ^[-._A-Za-z0-9]+$
                        serverName:
                          description: The name to expect in the server's certificate, if it is not the host's.
                          type: string
                          minLength: 1
                          maxLength: 253
                        insecureSkipVerify:
                          description: Accepts any certificate. For trials only.
                          type: boolean
                      x-kubernetes-validations:
                        - rule: "!has(self.certSecretRef) || has(self.keySecretRef)"
                          message: certSecretRef needs keySecretRef.
                          fieldPath: .certSecretRef
                        - rule: "!has(self.keySecretRef) || has(self.certSecretRef)"
                          message: keySecretRef needs certSecretRef.
                          fieldPath: .keySecretRef
              x-kubernetes-validations:
                - rule: "(has(self.kafka) ? 1 : 0) + (has(self.postgres) ? 1 : 0) + (has(self.cassandra) ? 1 : 0) + (has(self.ignite) ? 1 : 0) + (has(self.adapter) ? 1 : 0) == 1"
                  message: Set exactly one of kafka, postgres, cassandra, ignite, adapter.
            status:
              description: What the operator last saw.
              type: object
              default:
                observedGeneration: -1
              properties:
                observedGeneration:
                  description: The generation that the operator last acted on, or -1 before it has.
                  type: integer
                  minimum: -1
                  maximum: 9007199254740991
                  format: int64
                conditions:
                  description: The state, as kstatus reads it.
                  type: array
                  maxItems: 64
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                  items:
                    description: One aspect of the state.
                    type: object
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                    properties:
                      type:
                        description: The aspect.
                        type: string
                        minLength: 1
                        maxLength: 316
                      status:
                        description: Whether it holds.
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        description: Why, in one word.
                        type: string
                        minLength: 1
                        maxLength: 1024
                        pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      message:
                        description: The cause and the fix.
                        type: string
                        maxLength: 32768
                      lastTransitionTime:
                        description: When `status` last changed.
                        type: string
                        minLength: 1
                        maxLength: 253
                        format: date-time
                      observedGeneration:
                        description: The generation that this describes.
                        type: integer
                        minimum: -1
                        maximum: 9007199254740991
                        format: int64
                backend:
                  description: The kind of store.
                  type: string
                  minLength: 1
                  maxLength: 253
                flows:
                  description: How many flows use it.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                schemaVersion:
                  description: The version of the tables' schema.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                created:
                  description: "What the operator made, which `deletionPolicy: Delete` may drop."
                  type: object
                  required:
                    - objects
                    - place
                  properties:
                    objects:
                      description: The objects.
                      type: array
                      maxItems: 64
                      items:
                        description: An object.
                        type: string
                        minLength: 1
                        maxLength: 1024
                    place:
                      description: A digest of where they are.
                      type: string
                      minLength: 1
                      maxLength: 253
                    names:
                      description: The fields of the spec that named them.
                      type: object
                      additionalProperties:
                        type: string
                        maxLength: 4096
                      maxProperties: 64
                createdEarlier:
                  description: The same, for tables that the store named before an edit.
                  type: array
                  maxItems: 64
                  items:
                    description: What the operator made at one place.
                    type: object
                    required:
                      - objects
                      - place
                    properties:
                      objects:
                        description: The objects.
                        type: array
                        maxItems: 64
                        items:
                          description: An object.
                          type: string
                          minLength: 1
                          maxLength: 1024
                      place:
                        description: A digest of where they are.
                        type: string
                        minLength: 1
                        maxLength: 253
                      names:
                        description: The fields of the spec that named them.
                        type: object
                        additionalProperties:
                          type: string
                          maxLength: 4096
                        maxProperties: 64


---
# Source: mullion/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/instance: mullion
    app.kubernetes.io/name: mullion-operator
    app.kubernetes.io/part-of: mullion
    app.kubernetes.io/version: 0.2.0
  name: mullion-operator
rules:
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
  - apiGroups: ['']
    resources: [namespaces]
    resourceNames: ["kube-system"]
    verbs: [get]
---
# Source: mullion/templates/user-roles.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: mullion-view
  labels:
    app.kubernetes.io/name: mullion-view
    app.kubernetes.io/instance: "mullion"
    app.kubernetes.io/part-of: mullion
    app.kubernetes.io/version: "0.2.0"
    rbac.authorization.k8s.io/aggregate-to-view: 'true'
rules:
  - apiGroups: [mullion.dev]
    resources: [aggregationflows, windowstores, kafkaconnections, flowsnapshots]
    verbs: [get, list, watch]
  - apiGroups: [mullion.dev]
    resources: [aggregationflows/status, aggregationflows/scale, windowstores/status, kafkaconnections/status, flowsnapshots/status]
    verbs: [get]
---
# Source: mullion/templates/user-roles.yaml
# Status is the operator's record of what it made and may delete, so no user role writes it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: mullion-edit
  labels:
    app.kubernetes.io/name: mullion-edit
    app.kubernetes.io/instance: "mullion"
    app.kubernetes.io/part-of: mullion
    app.kubernetes.io/version: "0.2.0"
    rbac.authorization.k8s.io/aggregate-to-edit: 'true'
rules:
  - apiGroups: [mullion.dev]
    resources: [aggregationflows, windowstores, kafkaconnections, flowsnapshots]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [mullion.dev]
    resources: [aggregationflows/scale]
    verbs: [get, update, patch]

---
# Source: mullion/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/instance: mullion
    app.kubernetes.io/name: mullion-operator
    app.kubernetes.io/part-of: mullion
    app.kubernetes.io/version: 0.2.0
  name: mullion-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: mullion-operator
subjects:
  - kind: ServiceAccount
    name: "mullion-operator"
    namespace: "mullion-system"

---
# Source: mullion/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/instance: mullion
    app.kubernetes.io/name: mullion-operator
    app.kubernetes.io/part-of: mullion
    app.kubernetes.io/version: 0.2.0
  name: mullion-election
  namespace: mullion-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [mullion-operator]
    verbs: [get, update]
  - apiGroups: ['']
    resources: [namespaces]
    resourceNames: ["mullion-system"]
    verbs: [get]
---
# Source: mullion/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/instance: mullion
    app.kubernetes.io/name: mullion-operator
    app.kubernetes.io/part-of: mullion
    app.kubernetes.io/version: 0.2.0
  name: mullion-election
  namespace: mullion-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: mullion-election
subjects:
  - kind: ServiceAccount
    name: "mullion-operator"
    namespace: "mullion-system"
---
# Source: mullion/templates/operator.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  namespace: "mullion-system"
  name: mullion-operator
  labels:
    app.kubernetes.io/name: mullion-operator
    app.kubernetes.io/instance: "mullion"
    app.kubernetes.io/part-of: mullion
    app.kubernetes.io/version: "0.2.0"
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: mullion-operator
      app.kubernetes.io/instance: "mullion"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: mullion
        app.kubernetes.io/name: mullion-operator
    spec:
      enableServiceLinks: false
      # The image has a numeric user. Naming none here lets OpenShift choose its own.
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: mullion-operator
                    app.kubernetes.io/instance: "mullion"
      serviceAccountName: "mullion-operator"
      containers:
        - name: operator
          image: "localhost/mullion:0.2.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 50m
              memory: 192Mi
          args:
            - operator
            - --host=0.0.0.0
            - --port=8080
            - --lease-name=mullion-operator
            - --resync=5m
            - "--worker-image=localhost/mullion:0.2.0"
            - --worker-image-pull-policy=IfNotPresent
            - --upgrade-concurrency=3
            - --upgrade-timeout=10m
            - --autoscaling-window=1m
            - --report-interval=30s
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
