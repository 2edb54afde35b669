# The services with a Redis, a PostgreSQL and a Jaeger of their own.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tessera
resources:
  - ../../base
  - postgres.yaml
  - redis.yaml
  - jaeger.yaml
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
      - TESSERA_REDIS__URL=redis://redis:6379
      - OTEL_EXPORTER_OTLP_ENDPOINT=http://jaeger:4317
