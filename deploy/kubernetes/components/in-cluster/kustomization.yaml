# Has the gateways listen on their pods' addresses, as an ingress needs. They then start only with the component `tls`,
# or with TESSERA_GATEWAY__ALLOW_PLAINTEXT=true: your word that a proxy encrypts, or that the network is private.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: gateway
      spec:
        template:
          spec:
            containers:
              - name: tessera
                env:
                  - { name: TESSERA_GATEWAY__BIND, $patch: delete }
