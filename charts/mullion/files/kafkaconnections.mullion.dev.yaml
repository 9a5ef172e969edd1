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
