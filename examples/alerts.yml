# Prometheus alerting rules to start from. docs/operations.md lists the metrics.
groups:
  - name: onetake
    rules:
      - alert: OnetakeIsDown
        expr: max(up{job="onetake"}) == 0
        for: 2m
        annotations: { summary: "No API answers, or Redis is down" }
      - alert: OnetakeQueueIsSlow
        expr: max by (queue) (onetake_queue_oldest_seconds) > 900
        annotations: { summary: "{{ $labels.queue }} is behind: check its workers and its provider's limits" }
      - alert: OnetakeProviderIsWaiting
        expr: max by (queue, reason) (onetake_provider_waiting{reason!~"rate_limited|disabled"}) == 1
        for: 5m
        annotations: { summary: "{{ $labels.queue }} waits because of {{ $labels.reason }}" }
      - alert: OnetakeHasUncertainJobs
        expr: max(onetake_jobs{state="uncertain"}) > 0
        for: 30m
        annotations: { summary: "Jobs may have been billed: check, resend or abandon them in the console" }
      - alert: OnetakeSpendsFast
        expr: max by (tenant) (increase(onetake_charged_total[1h])) > 10
        annotations: { summary: "{{ $labels.tenant }} was charged {{ $value }} in an hour" }
      - alert: OnetakeWebhooksFail
        expr: max(increase(onetake_webhook_tries_total{outcome!="delivered"}[15m])) > 20
        annotations: { summary: "Webhooks are failing: the jobs' events name the cause" }
