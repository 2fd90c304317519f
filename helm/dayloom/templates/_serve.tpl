{{/*
The Serve configuration. A change to `args` restarts every replica, so model versions are in
`user_config`, which is applied in place.
*/}}
{{- define "dayloom.serveConfig" -}}
{{- $plugins := include "dayloom.plugins" . | fromYaml -}}
{{- $chosen := dict -}}
{{- range $name, $plugin := $plugins }}{{ with $plugin.version }}{{ $_ := set $chosen $name (toString .) }}{{ end }}{{ end -}}
proxy_location: Disabled
applications:
  - name: dayloom
    import_path: dayloom.serving.ray_app:build
    route_prefix: null
    args:
      {{- include "dayloom.settings" . | nindent 6 }}
      workers: 1
    deployments:
      - name: gateway
        num_replicas: {{ .Values.groups.gateway.replicas }}
        ray_actor_options: {num_cpus: 0, resources: {gateway: 1}}
      {{- range $name, $plugin := $plugins }}
      - name: {{ $name }}
        {{- /* An untrained plugin builds on the versions chosen for those upstream. */}}
        {{- $others := omit $chosen $name }}
        user_config: {version: {{ $plugin.version | quote }}{{ with $others }}, others: {{ toJson . }}{{ end }}}
        # A restart starts the new replicas before it stops the old.
        max_surge_percent: 100
        autoscaling_config:
          min_replicas: {{ $plugin.minReplicas }}
          max_replicas: {{ $plugin.maxReplicas }}
          # The gateway sends a replica more than two batches only when it has a backlog.
          target_ongoing_requests: 3
          upscale_delay_s: 5
          look_back_period_s: 15
          downscale_delay_s: 300
        ray_actor_options: {num_cpus: {{ $plugin.cpus }}, num_gpus: {{ $plugin.gpus }}}
      {{- end }}
{{- end }}
