# Offers the game outside the cluster. The gateways then start only with the component `tls`, or with
# TESSERA_GATEWAY__ALLOW_PLAINTEXT=true: your word that the balancer encrypts, or that the network is private.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
components:
  - ../in-cluster
patches:
  - patch: |
      apiVersion: v1
      kind: Service
      metadata:
        name: gateway
      spec:
        type: LoadBalancer
        # Keeps each client's own address, by which the limits go, if the balancer does: see docs/security.md.
        externalTrafficPolicy: Local
