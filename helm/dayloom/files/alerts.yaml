# Prometheus alerting rules. A Prometheus without the operator can load this file as it is.
groups:
  - name: dayloom
    rules:
      - alert: DayloomErrors
        expr: >-
          sum by (namespace, plugin) (rate(dayloom_calls_total{code=~"INTERNAL|UNAVAILABLE|UNKNOWN"}[5m]))
          / sum by (namespace, plugin) (rate(dayloom_calls_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The server fails over 1% of calls to {{ $labels.plugin }}."
      - alert: DayloomSlow
        # The labeler waits for an LLM, which takes seconds.
        expr: >-
          histogram_quantile(0.99, sum by (namespace, plugin, le)
          (rate(dayloom_stage_seconds_bucket{stage="total", plugin!="labeler"}[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 1% of calls to {{ $labels.plugin }} take more than a second."
      - alert: DayloomModelLoadFailed
        expr: max by (namespace, plugin) (dayloom_model_load_failed) == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.plugin }} cannot load the chosen model, and serves the earlier one."
      - alert: DayloomKeysUnreadable
        expr: min by (namespace) (dayloom_keys_readable) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A gateway cannot read its API keys, and refuses every call.
      - alert: DayloomDrift
        expr: max by (plugin, kind) (dayloom_drift_alarm) == 1
        labels: {severity: warning}
        annotations:
          summary: "The last report found {{ $labels.kind }} drift in {{ $labels.plugin }}."
