# The limits on ticks suit the default tick of 50 ms. No rule depends on what a scrape job is called: a service is known
# by a metric that only it has.
groups:
  - name: tessera
    rules:
      - alert: TesseraServiceMissing
        expr: |
          label_replace(absent(tessera_connections), "job", "gateway", "", "")
          or label_replace(absent(tessera_zones), "job", "zone-node", "", "")
          or label_replace(absent(tessera_path_queries_total), "job", "pathfind-node", "", "")
          or label_replace(absent(tessera_jobs_total), "job", "db-worker", "", "")
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "No {{ $labels.job }} is running."

      # A drained node has no zones, and may wait to be removed.
      - alert: TesseraTicksStopped
        expr: rate(tessera_tick_seconds_count[30s]) == 0 unless on (job, instance) tessera_zones == 0
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.job }} {{ $labels.instance }} has stopped ticking."

      - alert: TesseraTicksSlow
        expr: histogram_quantile(0.99, rate(tessera_tick_seconds_bucket[2m])) > 0.035
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.job }} {{ $labels.instance }} needs most of each tick. Add another."

      - alert: TesseraOverloaded
        expr: tessera_strain > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "Zone node {{ $labels.instance }} cannot keep its tick, and sheds work. Add another."

      # Latency is known only once a job commits, so it says nothing of an outage.
      - alert: TesseraDatabaseStalled
        expr: |
          min_over_time(tessera_jobs_in_flight[30s]) > 0
          and on (job, instance) sum by (job, instance) (rate(tessera_job_seconds_count[30s])) == 0
          and on (job, instance) tessera_zones > 0
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: "Nothing of {{ $labels.instance }} is being saved. Log-ins, loot and hand-offs wait."

      - alert: TesseraSavesSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(tessera_job_seconds_bucket{kind="checkpoint"}[2m]))) > 0.5
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Saves take over 0.5 s, so a crash could lose more than 2 s of play."

      # Loot is the first to wait, so this fires before players feel it.
      - alert: TesseraStoreOverloaded
        expr: histogram_quantile(0.9, sum by (class, le) (rate(tessera_job_wait_seconds_bucket{class!="look_up"}[1m]))) > 0.25
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "Jobs of the class {{ $labels.class }} queue for the database. Add a db-worker, or enlarge the database."

      - alert: TesseraJobsFailing
        expr: rate(tessera_job_failures_total[2m]) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Jobs keep being rolled back on {{ $labels.instance }}. Their senders log why."

      - alert: TesseraDiskFull
        expr: tessera_storage_full > 0
        labels: { severity: critical }
        annotations:
          summary: "The database's disk is full, so {{ $labels.instance }} refuses valuables."

      - alert: TesseraPathsSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(tessera_path_seconds_bucket[2m]))) > 0.25
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Routes take over 0.25 s, so walkers pause. Add a pathfind node."

      - alert: TesseraPathsFailing
        expr: sum(rate(tessera_path_failures_total[2m])) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Path queries go unanswered."

      - alert: TesseraEditionsDiffer
        expr: max(tessera_edition) > min(tessera_edition)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "A service has not followed a reload, and logs why. Players on different editions do not see each other."

      # A single client can fill the queues that are left out.
      - alert: TesseraQueueFilling
        expr: tessera_queue_depth{queue!~"client_bytes|commands|deals"} / tessera_queue_bound > 0.8
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "The queue {{ $labels.queue }} of {{ $labels.job }} {{ $labels.instance }} is nearly full."

      - alert: TesseraQueueDropping
        expr: increase(tessera_queue_drops_total{queue!~"client_bytes|commands|deals"}[5m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "The queue {{ $labels.queue }} of {{ $labels.job }} {{ $labels.instance }} has dropped work."
