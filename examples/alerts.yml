# Prometheus alerting rules to start from. GET /metrics describes the metrics.
groups:
  - name: onetake
    rules:
      - alert: OnetakeIsDown
        expr: max(up{job="onetake"}) == 0
        for: 2m
        annotations: { summary: "No API answers, Redis is down, or the admin key is wrong" }
      - alert: OnetakeQueueIsSlow
        expr: max by (queue) (onetake_queue_oldest_seconds) > 900
        annotations: { summary: "{{ $labels.queue }} is behind: check its workers and its provider's limits" }
      - alert: OnetakeProviderIsWaiting
        expr: max by (queue) (onetake_provider_waiting{reason!~"rate_limited|disabled"}) == 1
        for: 5m
        annotations: { summary: "{{ $labels.queue }} waits for its provider: GET /v1/admin/providers says why" }
      - alert: OnetakeHasUncertainJobs
        expr: max(onetake_jobs{state="uncertain"}) > 0
        for: 30m
        annotations: { summary: "Jobs may have been billed: check, resend or abandon them in the console" }
      - alert: OnetakeHasNoWorker
        expr: max by (queue) (onetake_queue_workers) == 0
        for: 2m
        annotations: { summary: "No worker takes {{ $labels.queue }}" }
      - alert: OnetakeStorageFails
        expr: max(increase(onetake_storage_faults_total[2m])) > 0
        for: 3m
        annotations: { summary: "Workers cannot store paid results, and give them up after an hour" }
      - alert: OnetakeRunsOutOfRoom
        expr: max by (store) (onetake_room_low) == 1
        for: 10m
        annotations: { summary: "The {{ $labels.store }} is filling up: set a retention, prune jobs or add room" }
      - alert: OnetakeSpendsFast
        expr: max by (tenant, currency) (increase(onetake_charged_total[1h])) > 10
        annotations:
          summary: '{{ $labels.tenant }} was charged {{ printf "%.2f" $value }} {{ $labels.currency }} in an hour'
      - alert: OnetakeWebhooksFail
        expr: max(increase(onetake_webhook_tries_total{outcome!="delivered"}[15m])) > 20
        annotations: { summary: "Webhooks are failing: the jobs' events name the cause" }
