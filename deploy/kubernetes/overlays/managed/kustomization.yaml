# The services alone. Put your own image, Redis and collector here; PostgreSQL's URL is a secret.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tessera
resources:
  - ../../base
  - network.yaml
# To let players in: see docs/deploy.md.
# components:
#   - ../../components/load-balancer
#   - ../../components/tls
images:
  - { name: tessera, newName: tessera, newTag: 0.1.0 }
configMapGenerator:
  - name: settings
    behavior: merge
    literals:
      # Its port must be open in network.yaml.
      - TESSERA_REDIS__URL=rediss://redis.example:6379/0
      # - OTEL_EXPORTER_OTLP_ENDPOINT=http://collector.monitoring:4317
