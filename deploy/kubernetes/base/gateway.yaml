apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/component: gateway }
  template:
    metadata:
      labels: { app.kubernetes.io/component: gateway }
    spec:
      containers:
        - name: tessera
          args: [gateway]
          # Only `kubectl port-forward` reaches the game, until an overlay takes a component that opens it.
          env:
            - { name: TESSERA_GATEWAY__BIND, value: 127.0.0.1 }
          ports:
            - { name: game, containerPort: 7777 }
            - { name: web, containerPort: 7778 }
          # The balancer must stop sending clients here before those who are here are told to resume.
          lifecycle:
            preStop:
              sleep: { seconds: 10 }
          resources:
            requests: { cpu: 500m, memory: 256Mi }
            limits: { memory: 2Gi }
          volumeMounts:
            - { name: admin, mountPath: /run/secrets/admin, readOnly: true }
      volumes:
        - name: admin
          secret: { secretName: admin, defaultMode: 0440 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: gateway
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/component: gateway }
---
apiVersion: v1
kind: Service
metadata:
  name: gateway
spec:
  type: ClusterIP
  selector: { app.kubernetes.io/component: gateway }
  ports:
    - { name: game, port: 7777, targetPort: game }
    - { name: web, port: 7778, targetPort: web }
