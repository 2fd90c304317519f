{{- $plugins := include "dayloom.plugins" . | fromYaml }}
{{- if not $plugins }}{{ fail "enable at least one plugin" }}{{ end }}
{{- range $name, $plugin := $plugins }}
{{- if and $plugin.gpus (not (include "dayloom.onRay" $)) }}{{ fail (printf "plugins.%s.gpus needs ray.enabled" $name) }}{{ end }}
{{- if and $plugin.gpus (not $.Values.groups.gpu.enabled) }}{{ fail (printf "plugins.%s.gpus needs groups.gpu.enabled" $name) }}{{ end }}
{{- if gt (int $plugin.minReplicas) (int $plugin.maxReplicas) }}{{ fail (printf "plugins.%s.minReplicas is above its maxReplicas" $name) }}{{ end }}
{{- if and (not (has $plugin.version (list "" "bundled" "rules"))) (not $.Values.models.location) }}{{ fail (printf "plugins.%s.version needs models.location" $name) }}{{ end }}
{{- end }}
{{- if not (or (include "dayloom.onRay" .) .Values.groups.server) }}{{ fail "ray.enabled=false needs groups.server; upgrade with --reset-then-reuse-values" }}{{ end }}
{{- range list .Values.models.location .Values.drift.location }}
{{- if and (hasPrefix "/" .) (not $.Values.data.claimName) }}{{ fail (printf "%s needs data.claimName" .) }}{{ end }}
{{- end }}
{{- if and .Values.tls.endsAtProxy .Values.tls.clientCaSecretName }}{{ fail "where a proxy ends TLS, it must check client certificates too" }}{{ end }}
{{- if and .Values.tuning.enabled (not (and .Values.tuning.data .Values.data.claimName .Values.models.location)) }}{{ fail "tuning needs tuning.data, data.claimName and models.location" }}{{ end }}
