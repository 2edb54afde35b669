# promtool test rules alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 10s

tests:
  - name: a healthy cluster, with a drained node and a slow client, raises nothing
    interval: 10s
    input_series:
      - { series: 'tessera_connections{job="gateway"}', values: 1x60 }
      - { series: 'tessera_path_queries_total{job="pathfind-node"}', values: 1x60 }
      - { series: 'tessera_jobs_total{job="db-worker"}', values: 1x60 }
      - { series: 'tessera_zones{job="zone-node", instance="a"}', values: 4x60 }
      - { series: 'tessera_tick_seconds_count{job="zone-node", instance="a"}', values: 0+200x60 }
      - { series: 'tessera_tick_seconds_bucket{job="zone-node", instance="a", le="0.02"}', values: 0+200x60 }
      - { series: 'tessera_tick_seconds_bucket{job="zone-node", instance="a", le="+Inf"}', values: 0+200x60 }
      - { series: 'tessera_jobs_in_flight{job="zone-node", instance="a"}', values: 3x60 }
      - { series: 'tessera_job_seconds_count{job="zone-node", instance="a", kind="upkeep"}', values: 0+20x60 }
      - { series: 'tessera_job_seconds_count{job="zone-node", instance="a", kind="claim"}', values: 9x60 }
      - { series: 'tessera_zones{job="zone-node", instance="drained"}', values: 0x60 }
      - { series: 'tessera_tick_seconds_count{job="zone-node", instance="drained"}', values: 900x60 }
      - { series: 'tessera_queue_depth{queue="client_bytes"}', values: 99x60 }
      - { series: 'tessera_queue_bound{queue="client_bytes"}', values: 100x60 }
      - { series: 'tessera_queue_drops_total{queue="client_bytes"}', values: 0+1x60 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 9m, exp_samples: [] }

  - name: each fault raises its alert
    interval: 10s
    input_series:
      - { series: 'tessera_connections{job="gateway"}', values: 1x60 }
      - { series: 'tessera_jobs_total{job="db-worker"}', values: 1x60 }
      - { series: 'tessera_zones{job="zone-node", instance="stuck"}', values: 4x60 }
      - { series: 'tessera_tick_seconds_count{job="zone-node", instance="stuck"}', values: 900x60 }
      - { series: 'tessera_tick_seconds_bucket{instance="slow", le="0.035"}', values: 0+150x60 }
      - { series: 'tessera_tick_seconds_bucket{instance="slow", le="0.05"}', values: 0+200x60 }
      - { series: 'tessera_tick_seconds_bucket{instance="slow", le="+Inf"}', values: 0+200x60 }
      - { series: 'tessera_zones{job="zone-node", instance="cut-off"}', values: 4x60 }
      - { series: 'tessera_jobs_in_flight{job="zone-node", instance="cut-off"}', values: 3x60 }
      - { series: 'tessera_job_seconds_count{job="zone-node", instance="cut-off"}', values: 900x60 }
      - { series: 'tessera_job_seconds_bucket{kind="checkpoint", le="0.5"}', values: 0+9x60 }
      - { series: 'tessera_job_seconds_bucket{kind="checkpoint", le="1.0"}', values: 0+10x60 }
      - { series: 'tessera_job_seconds_bucket{kind="checkpoint", le="+Inf"}', values: 0+10x60 }
      - { series: 'tessera_job_wait_seconds_bucket{class="loot", le="0.25"}', values: 0+5x60 }
      - { series: 'tessera_job_wait_seconds_bucket{class="loot", le="0.5"}', values: 0+10x60 }
      - { series: 'tessera_job_wait_seconds_bucket{class="loot", le="+Inf"}', values: 0+10x60 }
      - { series: 'tessera_job_failures_total{instance="db"}', values: 0+1x60 }
      - { series: 'tessera_storage_full{instance="db"}', values: 1x60 }
      - { series: 'tessera_path_seconds_bucket{le="0.25"}', values: 0+9x60 }
      - { series: 'tessera_path_seconds_bucket{le="0.5"}', values: 0+10x60 }
      - { series: 'tessera_path_seconds_bucket{le="+Inf"}', values: 0+10x60 }
      - { series: 'tessera_strain{instance="slow"}', values: 1x60 }
      - { series: tessera_path_failures_total, values: 0+1x60 }
      - { series: 'tessera_edition{instance="new"}', values: 1x5 2x55 }
      - { series: 'tessera_edition{instance="old"}', values: 1x60 }
      - { series: 'tessera_queue_depth{instance="full", queue="mail"}', values: 81x60 }
      - { series: 'tessera_queue_bound{instance="full", queue="mail"}', values: 100x60 }
      - { series: 'tessera_queue_drops_total{instance="full", queue="mail"}', values: 0x40 1x20 }
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples:
          - { labels: '{alertname="TesseraServiceMissing"}', value: 1 }
          - { labels: '{alertname="TesseraTicksStopped", instance="stuck"}', value: 1 }
          - { labels: '{alertname="TesseraTicksSlow", instance="slow"}', value: 1 }
          - { labels: '{alertname="TesseraOverloaded", instance="slow"}', value: 1 }
          - { labels: '{alertname="TesseraDatabaseStalled", instance="cut-off"}', value: 1 }
          - { labels: '{alertname="TesseraSavesSlow"}', value: 1 }
          - { labels: '{alertname="TesseraStoreOverloaded"}', value: 1 }
          - { labels: '{alertname="TesseraJobsFailing", instance="db"}', value: 1 }
          - { labels: '{alertname="TesseraDiskFull", instance="db"}', value: 1 }
          - { labels: '{alertname="TesseraPathsSlow"}', value: 1 }
          - { labels: '{alertname="TesseraPathsFailing"}', value: 1 }
          - { labels: '{alertname="TesseraEditionsDiffer"}', value: 1 }
          - { labels: '{alertname="TesseraQueueFilling", instance="full"}', value: 1 }
          - { labels: '{alertname="TesseraQueueDropping", instance="full"}', value: 1 }
    alert_rule_test:
      - alertname: TesseraServiceMissing
        eval_time: 2m
        exp_alerts:
          - exp_labels: { job: pathfind-node, severity: critical }
            exp_annotations: { summary: No pathfind-node is running. }

  - name: one job for all services, as scraping by annotation gives, changes no alert
    interval: 10s
    input_series:
      - { series: 'tessera_connections{job="kubernetes-pods", instance="gateway"}', values: 0x60 }
      - { series: 'tessera_jobs_in_flight{job="kubernetes-pods", instance="gateway"}', values: 3x60 }
      - { series: 'tessera_job_seconds_count{job="kubernetes-pods", instance="gateway"}', values: 900x60 }
      - { series: 'tessera_path_queries_total{job="kubernetes-pods", instance="paths"}', values: 0x60 }
      - { series: 'tessera_jobs_total{job="kubernetes-pods", instance="db"}', values: 0x30 stale }
      - { series: 'tessera_zones{job="kubernetes-pods", instance="cut-off"}', values: 4x60 }
      - { series: 'tessera_jobs_in_flight{job="kubernetes-pods", instance="cut-off"}', values: 3x60 }
      - { series: 'tessera_job_seconds_count{job="kubernetes-pods", instance="cut-off"}', values: 900x60 }
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS)
        eval_time: 4m
        exp_samples:
          - { labels: '{alertname="TesseraDatabaseStalled", instance="cut-off"}', value: 1 }
    alert_rule_test:
      - alertname: TesseraServiceMissing
        eval_time: 9m
        exp_alerts:
          - exp_labels: { job: db-worker, severity: critical }
            exp_annotations: { summary: No db-worker is running. }
