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
