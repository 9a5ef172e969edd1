# Use this folder as a base, and name the image that you pushed:
#   images: [{name: localhost/mullion, newName: registry.example.com/mullion, newTag: 0.1.0}]
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [install.yaml]
