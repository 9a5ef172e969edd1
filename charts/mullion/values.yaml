# The image of the operator, the adapter and, unless worker.image is set, the workers.
# None is published: build one, push it, and name it here.
image:
  repository: localhost/mullion
  # Default: the chart's appVersion.
  tag: ''
  # sha256:..., which wins over the tag.
  digest: ''
  pullPolicy: IfNotPresent

# Pull secrets in the release's namespace, as {name: ...}.
imagePullSecrets: []

worker:
  # A whole image reference. Set it to the image in use to upgrade the operator without restarting any worker.
  image: ''
  # Pull secrets, as {name: ...}, which must be in each flow's namespace.
  imagePullSecrets: []
  # Lets a flow name its own image in spec.worker.image.
  allowImageOverride: false
  # What a flow gets unless its own spec.worker sets the same field.
  resources: {}
  storage: {}
  nodeSelector: {}
  affinity: {}
  tolerations: []
  topologySpreadConstraints: []
  priorityClassName: ''

# A new worker image, or a change of the values above, rolls this many flows at a time.
# It stops when a flow stalls, or has not come back within the timeout.
upgrade:
  concurrency: 3
  timeout: 10m

# How long the autoscaler measures for each decision. It clears a backlog in 5 of these, and waits 30 before it scales in.
autoscalingWindow: 1m

# How often a busy flow's reports are copied to a ConfigMap, for `mullion status` with the view role. 0s: never.
reportInterval: 30s

# The namespaces whose flows and stores to run, with a Role in each. Empty: all of them, with a ClusterRole.
watchNamespaces: []

# The name that this installation stamps on the state that it writes. Default: the UID of the namespace kube-system or,
# with watchNamespaces, of the release's namespace.
installation: ''

# How often each flow and store is checked against Kafka and its database even though nothing has changed.
resync: 5m

crds:
  # The CRDs are upgraded with the release, and kept when it is uninstalled.
  install: true

rbac:
  create: true
  # ClusterRoles that add Mullion's kinds to Kubernetes' own view, edit and admin roles.
  aggregateRoles: true

serviceAccount:
  create: true
  # Default: the operator's name.
  name: ''
  annotations: {}

# Operator pods. One leads and the rest stand by.
replicas: 1
resources:
  requests: {cpu: 50m, memory: 192Mi}
  limits: {memory: 512Mi}
podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
# Default: replicas prefer different nodes.
affinity: {}
topologySpreadConstraints: []
priorityClassName: ''

# For the operator and the adapter, where they have more than one replica. The operator makes each flow's own.
podDisruptionBudget:
  enabled: true

# Scrapes the operator and the workers. Needs the Prometheus operator's CRDs.
podMonitor:
  enabled: false
  interval: 30s
  labels: {}

# A PrometheusRule with the alerts of monitoring/alerts.yaml. Needs the Prometheus operator's CRDs.
alerts:
  enabled: false
  labels: {}

# A ConfigMap with a Grafana dashboard. Grafana's sidecar finds it by its labels.
dashboard:
  enabled: false
  labels: {grafana_dashboard: '1'}

# Limits who may connect to the operator, the workers and the adapter. Outgoing traffic is left alone.
networkPolicy:
  enabled: false
  # NetworkPolicy peers that may read metrics. Empty: nobody.
  metricsFrom: []
  # The namespaces whose workers get a policy. Default: watchNamespaces.
  workerNamespaces: []

# A gRPC stream adapter in front of Kafka, for a WindowStore's adapter backend.
# Each ...SecretRef is {name: ..., key: ...} in the release's namespace.
adapter:
  enabled: false
  replicas: 2
  # The topics that clients may use: names, or prefixes that end in *.
  allowTopics: []
  # The token that clients must show. Required, unless allowAnonymous is true.
  tokenSecretRef: {}
  allowAnonymous: false
  tls:
    certSecretRef: {}
    keySecretRef: {}
    # Clients must then show a certificate that this signed.
    clientCaSecretRef: {}
  kafka:
    bootstrapServers: []
    tls:
      enabled: false
      caSecretRef: {}
      certSecretRef: {}
      keySecretRef: {}
    sasl:
      mechanism: ''
      usernameSecretRef: {}
      passwordSecretRef: {}
  resources:
    requests: {cpu: 100m, memory: 192Mi}
    limits: {memory: 1Gi}
  podLabels: {}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  topologySpreadConstraints: []
  priorityClassName: ''
