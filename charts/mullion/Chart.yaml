apiVersion: v2
name: mullion
description: A Kubernetes operator for exactly-once windowed aggregation of Kafka streams
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: '>=1.30.0-0'
keywords: [kafka, streaming, aggregation, operator]
