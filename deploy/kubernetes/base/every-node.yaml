# What the four Deployments share.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tessera
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9100"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: tessera }
          matchLabelKeys: [app.kubernetes.io/component]
      containers:
        - name: tessera
          image: tessera
          imagePullPolicy: IfNotPresent
          envFrom:
            - configMapRef: { name: settings }
          env:
            - name: TESSERA_CLUSTER__ADVERTISE
              valueFrom:
                fieldRef: { fieldPath: status.podIP }
          ports:
            - { name: metrics, containerPort: 9100 }
          livenessProbe:
            httpGet: { path: /livez, port: metrics }
            periodSeconds: 5
            timeoutSeconds: 3
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            periodSeconds: 2
            timeoutSeconds: 2
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: cluster, mountPath: /run/secrets/cluster, readOnly: true }
            - { name: redis, mountPath: /run/secrets/redis, readOnly: true }
      volumes:
        - name: cluster
          secret: { secretName: cluster, defaultMode: 0440 }
        # A managed Redis may have no password.
        - name: redis
          secret: { secretName: redis, defaultMode: 0440, optional: true }
