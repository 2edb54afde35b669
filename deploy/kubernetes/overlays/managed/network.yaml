# By port alone, since the stores' addresses are yours to know: add an `ipBlock` to narrow each.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-redis-and-collector
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: tessera }
  policyTypes: [Egress]
  egress:
    - ports: [{ port: 6379 }, { port: 4317 }, { port: 4318 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-postgres
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/component: db-worker }
  policyTypes: [Egress]
  egress:
    - ports: [{ port: 5432 }]
