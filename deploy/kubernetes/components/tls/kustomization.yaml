# Gives the gateways the certificate in the secret `gateway-tls`. They take a renewed one with no restart.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: settings
    behavior: merge
    literals:
      - TESSERA_GATEWAY__TLS_CERTIFICATE=/run/secrets/tls/tls.crt
      - TESSERA_GATEWAY__TLS_KEY=/run/secrets/tls/tls.key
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
                volumeMounts:
                  - { name: tls, mountPath: /run/secrets/tls, readOnly: true }
            volumes:
              - name: tls
                secret: { secretName: gateway-tls, defaultMode: 0440 }
