# For Compose, where a service's name resolves to all its replicas.
global:
  scrape_interval: 10s
  evaluation_interval: 10s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: gateway
    dns_sd_configs:
      - { names: [gateway], type: A, port: 9100, refresh_interval: 5s }
  - job_name: zone-node
    dns_sd_configs:
      - { names: [zone-node], type: A, port: 9100, refresh_interval: 5s }
  - job_name: pathfind-node
    dns_sd_configs:
      - { names: [pathfind-node], type: A, port: 9100, refresh_interval: 5s }
  - job_name: db-worker
    dns_sd_configs:
      - { names: [db-worker], type: A, port: 9100, refresh_interval: 5s }
