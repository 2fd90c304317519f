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

{{- define "dayloom.containerSecurity" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end }}

{{/*
Every pod of the chart. Takes: root, component, group (resources and placement), and optionally
gpu, container (more fields), secrets (mounted under /etc/dayloom) and spec (more fields).
*/}}
{{- define "dayloom.pod" -}}
{{- $values := .root.Values }}
{{- $tag := $values.image.tag | default .root.Chart.AppVersion }}
{{- if .gpu }}{{ $tag = $values.image.gpuTag | default (printf "%s-gpu" $tag) }}{{ end }}
{{- $container := .container | default dict -}}
metadata:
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
      resources: {{- toYaml .group.resources | nindent 8 }}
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
        # With this file present, Ray's dashboard does not ask metadata addresses who hosts it.
        - {name: bootstrap, mountPath: /home/dayloom/ray_bootstrap_config.yaml, subPath: config}
        {{- if $values.data.claimName }}
        - {name: data, mountPath: /data}
        {{- end }}
        {{- range $name, $_ := .secrets }}
        - {name: {{ $name }}, mountPath: /etc/dayloom/{{ $name }}, readOnly: true}
        {{- end }}
  volumes:
    - {name: tmp, emptyDir: {}}
    - {name: home, emptyDir: {}}
    - {name: bootstrap, configMap: {name: {{ include "dayloom.name" .root }}-ray}}
    {{- with $values.data.claimName }}
    - {name: data, persistentVolumeClaim: {claimName: {{ . | quote }}}}
    {{- end }}
    {{- range $name, $secret := .secrets }}
    - {name: {{ $name }}, secret: {secretName: {{ $secret | quote }}}}
    {{- end }}
{{- end }}

{{/* KubeRay's own probes call wget, which the image lacks, and expect Serve's proxy. */}}
{{- define "dayloom.rayProbes" -}}
livenessProbe:
  httpGet: {path: /api/healthz, port: 52365}
  initialDelaySeconds: 30
  timeoutSeconds: 5
  failureThreshold: 12
readinessProbe:
  httpGet: {path: /api/healthz, port: 52365}
  timeoutSeconds: 5
{{- end }}

{{- define "dayloom.head" -}}
{{- $container := include "dayloom.rayProbes" .root | fromYaml }}
{{- /* KubeRay needs a port named "serve". Nothing listens on it. */}}
{{- $_ := set $container "ports" (list (dict "name" "gcs-server" "containerPort" 6379) (dict "name" "dashboard" "containerPort" 8265) (dict "name" "serve" "containerPort" 8000)) -}}
rayVersion: {{ .root.Values.rayVersion | quote }}
authOptions: {mode: token}
headGroupSpec:
  rayStartParams: {num-cpus: "0", dashboard-host: 0.0.0.0, disable-usage-stats: "true"}
  template:
    {{- include "dayloom.pod" (dict "root" .root "component" .component "group" .root.Values.groups.head "container" $container) | nindent 4 }}
{{- end }}

{{/* A worker group. Takes what a pod does, and min, max and optionally start (rayStartParams). */}}
{{- define "dayloom.workers" -}}
{{- $container := mergeOverwrite (omit (include "dayloom.rayProbes" .root | fromYaml) (ternary "readinessProbe" "" (hasKey . "container"))) (.container | default dict) -}}
- groupName: {{ .component }}
  replicas: {{ .min }}
  minReplicas: {{ .min }}
  maxReplicas: {{ .max }}
  rayStartParams: {{ .start | default dict | toJson }}
  template:
    {{- include "dayloom.pod" (set . "container" $container) | nindent 4 }}
{{- end }}
