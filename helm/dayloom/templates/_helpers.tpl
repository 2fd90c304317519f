{{/* KubeRay adds suffixes to this, and refuses long names. */}}
{{- define "dayloom.name" -}}
{{ ternary .Release.Name (printf "%s-dayloom" .Release.Name) (contains "dayloom" .Release.Name) | trunc 32 | trimSuffix "-" }}
{{- end }}

{{/* Not app.kubernetes.io/name, which KubeRay overwrites on its pods. */}}
{{- define "dayloom.selector" -}}
app.kubernetes.io/part-of: dayloom
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "dayloom.labels" -}}
{{ include "dayloom.selector" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Empty where Ray is off. `--reuse-values` from an earlier chart leaves the value unset. */}}
{{- define "dayloom.onRay" -}}
{{ if ne (toString (.Values.ray).enabled) "false" }}true{{ end }}
{{- end }}

{{- define "dayloom.keysSecret" -}}
{{ .Values.keys.secretName | default (printf "%s-keys" (include "dayloom.name" .)) }}
{{- end }}

{{- define "dayloom.tlsSecret" -}}
{{ .Values.tls.secretName | default (printf "%s-tls" (include "dayloom.name" .)) }}
{{- end }}

{{/* The enabled plugins with their defaults filled in. */}}
{{- define "dayloom.plugins" -}}
{{- $enabled := dict }}
{{- range $name, $own := .Values.plugins }}
{{- $plugin := mergeOverwrite (deepCopy $.Values.pluginDefaults) $own }}
{{- if $plugin.enabled }}{{ $_ := set $enabled $name $plugin }}{{ end }}
{{- end }}
{{- toYaml $enabled }}
{{- end }}

{{/*
Numbers as Kubernetes spells them: "2" and "500m". KubeRay writes them back in that form, and Helm 4
would take the difference for a conflict and refuse every upgrade.
*/}}
{{- define "dayloom.resources" -}}
{{- $resources := deepCopy (. | default dict) }}
{{- range $amounts := pick $resources "requests" "limits" }}
{{- range $name, $amount := $amounts }}
{{- if regexMatch "^[0-9.]+$" (toString $amount) }}
{{- $millis := int64 (round (mulf $amount 1000) 0) }}
{{- $_ := set $amounts $name (ternary (toString (div $millis 1000)) (printf "%dm" $millis) (eq (mod $millis 1000) 0)) }}
{{- end }}
{{- end }}
{{- end }}
{{- toYaml $resources }}
{{- end }}

{{- define "dayloom.containerSecurity" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end }}

{{/*
Every pod of the chart. Takes: root, component, group (resources and placement), and optionally
gpu or small (which image), annotations, container (more fields), secrets (mounted under
/etc/dayloom) and spec (more fields).
*/}}
{{- define "dayloom.pod" -}}
{{- $values := .root.Values }}
{{- $tag := $values.image.tag | default .root.Chart.AppVersion }}
{{- if .gpu }}{{ $tag = $values.image.gpuTag | default (printf "%s-gpu" $tag) }}{{ end }}
{{- if .small }}{{ $tag = $values.image.smallTag | default (printf "%s-small" $tag) }}{{ end }}
{{- $hasRay := or (include "dayloom.onRay" .root) (hasPrefix "tuning" .component) }}
{{- $container := .container | default dict -}}
metadata:
  {{- with .annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
  labels:
    {{- include "dayloom.selector" .root | nindent 4 }}
    app.kubernetes.io/component: {{ .component }}
spec:
  {{- with .spec }}{{ toYaml . | nindent 2 }}{{ end }}
  {{- with pick .group "nodeSelector" "tolerations" "affinity" }}{{ toYaml . | nindent 2 }}{{ end }}
  {{- with $values.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ . | quote }}
    {{- end }}
  {{- end }}
  # Only the head talks to Kubernetes, for Ray's autoscaler.
  automountServiceAccountToken: {{ eq .component "head" }}
  # Kubernetes would set DAYLOOM_PORT to a URL, for a Service of that name.
  enableServiceLinks: false
  terminationGracePeriodSeconds: 60
  securityContext:
    runAsNonRoot: true
    runAsUser: 1000
    runAsGroup: 1000
    fsGroup: 1000
    seccompProfile: {type: RuntimeDefault}
  containers:
    - name: dayloom
      image: {{ printf "%s:%s" $values.image.repository $tag | quote }}
      imagePullPolicy: {{ $values.image.pullPolicy }}
      securityContext: {{- include "dayloom.containerSecurity" . | nindent 8 }}
      resources: {{- include "dayloom.resources" .group.resources | nindent 8 }}
      {{- with omit $container "env" }}{{ toYaml . | nindent 6 }}{{ end }}
      env:
        {{- range $name, $value := mergeOverwrite (.root.Files.Get "files/environment.yaml" | fromYaml) $values.env }}
        - {name: {{ $name | quote }}, value: {{ $value | toString | quote }}}
        {{- end }}
        {{- with $container.env }}{{ toYaml . | nindent 8 }}{{ end }}
      {{- with $values.envFromSecrets }}
      envFrom:
        {{- range . }}
        - secretRef: {name: {{ . | quote }}}
        {{- end }}
      {{- end }}
      volumeMounts:
        - {name: tmp, mountPath: /tmp}
        - {name: home, mountPath: /home/dayloom}
        {{- if $hasRay }}
        # With this file present, Ray's dashboard does not ask metadata addresses who hosts it.
        - {name: bootstrap, mountPath: /home/dayloom/ray_bootstrap_config.yaml, subPath: config}
        {{- end }}
        {{- if $values.data.claimName }}
        - {name: data, mountPath: /data}
        {{- end }}
        {{- range $name, $_ := .secrets }}
        - {name: {{ $name }}, mountPath: /etc/dayloom/{{ $name }}, readOnly: true}
        {{- end }}
  volumes:
    - {name: tmp, emptyDir: {}}
    - {name: home, emptyDir: {}}
    {{- if $hasRay }}
    - {name: bootstrap, configMap: {name: {{ include "dayloom.name" .root }}-ray}}
    {{- end }}
    {{- with $values.data.claimName }}
    - {name: data, persistentVolumeClaim: {claimName: {{ . | quote }}}}
    {{- end }}
    {{- range $name, $secret := .secrets }}
    - {name: {{ $name }}, secret: {secretName: {{ $secret | quote }}}}
    {{- end }}
{{- end }}
