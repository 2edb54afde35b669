# A whole cluster on one machine: see docs/deploy.md.
name: tessera

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: json-file
    options: { max-size: 20m, max-file: "5" }

x-node: &node
  <<: *service
  image: ${TESSERA_IMAGE:-tessera}
  # The `secrets` service builds or pulls it.
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  env_file: [compose/wiring.env, settings.env]
  volumes:
    - &cluster-secret cluster-secret:/run/secrets/cluster:ro
    - &redis-secret redis-secret:/run/secrets/redis:ro

x-check: &check
  interval: 5s
  timeout: 5s
  start_period: 60s

# Compose stops services in the reverse order of `depends_on`: players leave, then their bodies are
# saved, and only then do the db-worker and the stores go.
services:
  gateway:
    <<: *node
    entrypoint: [sh, /start-gateway]
    command: [gateway]
    # With an address beyond loopback, the gateway starts only if it has TLS or gateway.allow_plaintext.
    environment:
      GAME_BIND: ${GAME_BIND:-127.0.0.1}
    ports:
      - ${GAME_BIND:-127.0.0.1}:${GAME_PORT:-7777}:7777
      - ${GAME_BIND:-127.0.0.1}:${WEB_PORT:-7778}:7778
      - 127.0.0.1:${ADMIN_PORT:-7779}:7779
    volumes:
      - *cluster-secret
      - *redis-secret
      - admin-secret:/run/secrets/admin:ro
      - ./compose/start-gateway:/start-gateway:ro
    depends_on: [zone-node]

  zone-node:
    <<: *node
    command: [zone-node]
    scale: ${ZONE_NODES:-2}
    # A node gives up on its drain after 27 s.
    stop_grace_period: 40s
    depends_on: [pathfind-node]

  pathfind-node:
    <<: *node
    command: [pathfind-node]
    depends_on:
      db-worker: { condition: service_healthy }

  db-worker:
    <<: *node
    command: [db-worker]
    volumes: [*cluster-secret, *redis-secret, &postgres-secret "postgres-secret:/run/secrets/postgres:ro"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }

  secrets:
    extends:
      file: compose/image.yaml
      service: image${TESSERA_IMAGE:+-given}
    entrypoint: [sh, /make-secrets]
    # A fresh volume belongs to root.
    user: "0:0"
    read_only: true
    cap_drop: [ALL]
    network_mode: none
    healthcheck: { disable: true }
    volumes:
      - ./compose/make-secrets:/make-secrets:ro
      - admin-secret:/run/secrets/admin
      - cluster-secret:/run/secrets/cluster
      - grafana-secret:/run/secrets/grafana
      - postgres-secret:/run/secrets/postgres
      - redis-secret:/run/secrets/redis

  postgres:
    <<: *service
    image: ${POSTGRES_IMAGE:-postgres:17-bookworm}
    environment:
      POSTGRES_USER: tessera
      POSTGRES_PASSWORD_FILE: /run/secrets/postgres/password
    volumes: [*postgres-secret, "postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *check
      # Over TCP, which stays shut while a first start sets the database up.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=tessera]
    depends_on: &secrets-exist
      secrets: { condition: service_completed_successfully }

  redis:
    <<: *service
    image: ${REDIS_IMAGE:-redis:7.4-bookworm}
    command: [redis-server, /run/secrets/redis/redis.conf, --save, ""]
    user: redis
    read_only: true
    cap_drop: [ALL]
    volumes: [*redis-secret]
    healthcheck:
      <<: *check
      test: REDISCLI_AUTH=$$(cat /run/secrets/redis/password) redis-cli ping | grep -q PONG
    depends_on: *secrets-exist

  jaeger:
    <<: *service
    image: ${JAEGER_IMAGE:-cr.jaegertracing.io/jaegertracing/jaeger:2.20.0}
    ports: ["127.0.0.1:${JAEGER_PORT:-16686}:16686"]
    healthcheck:
      <<: *check
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:16686/"]

  prometheus:
    <<: *service
    image: ${PROMETHEUS_IMAGE:-prom/prometheus:v3.5.0}
    ports: ["127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    healthcheck:
      <<: *check
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:9090/-/ready"]

  grafana:
    <<: *service
    image: ${GRAFANA_IMAGE:-grafana/grafana:12.2.1}
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/secrets/grafana/password
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
      - grafana-secret:/run/secrets/grafana:ro
    healthcheck:
      <<: *check
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:3000/api/health"]
    depends_on: *secrets-exist

volumes:
  admin-secret:
  cluster-secret:
  grafana:
  grafana-secret:
  postgres:
  postgres-secret:
  prometheus:
  redis-secret:
