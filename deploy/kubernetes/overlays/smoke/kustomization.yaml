# What ../../smoke applies: open to bots, closed to the outside, and small enough for a laptop.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tessera-smoke
resources:
  - ../self-contained
  - bots.yaml
  - network.yaml
components:
  - ../../components/in-cluster
configMapGenerator:
  - name: settings
    behavior: merge
    literals:
      - TESSERA_GATEWAY__ALLOW_PLAINTEXT=true
      - TESSERA_GATEWAY__GUESTS=true
patches:
  - target: { kind: Deployment|StatefulSet }
    patch: |
      - { op: replace, path: /spec/template/spec/containers/0/resources/requests, value: { cpu: 50m, memory: 64Mi } }
  - target: { kind: HorizontalPodAutoscaler }
    patch: |
      - { op: replace, path: /spec/maxReplicas, value: 2 }
