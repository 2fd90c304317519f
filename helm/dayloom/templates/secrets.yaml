{{/*
Each Secret is made once, by a hook. That keeps it out of the release, so that a rollback cannot
bring back a revoked key. One that an earlier chart put in the release is made again with the same
content, and marked so that Helm does not delete it on finding it gone from the manifests.
*/}}
{{- $name := include "dayloom.name" . }}
{{- define "dayloom.secret" }}
{{- $stored := lookup "v1" "Secret" .root.Release.Namespace .name }}
{{- if not (dig "metadata" "annotations" "helm.sh/resource-policy" "" $stored) }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ .name }}
  labels: {{- include "dayloom.labels" .root | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/resource-policy: keep
type: {{ .type | default "Opaque" }}
data:
  {{- if $stored }}
  {{- toYaml $stored.data | nindent 2 }}
  {{- else }}
  {{- range $key, $value := .data }}
  {{ $key }}: {{ b64enc $value }}
  {{- end }}
  {{- end }}
{{- end }}
{{- end }}

{{- if not .Values.keys.secretName }}
{{- $token := printf "dl_%s" (randAlphaNum 43) }}
{{- $scopes := without (include "dayloom.plugins" . | fromYaml | keys | sortAlpha) "stress" "demographics" }}
{{- $key := dict "name" "first" "sha256" (sha256sum $token) "scopes" $scopes "calls_per_second" 200 "created" (dateInZone "2006-01-02T15:04:05+00:00" now "UTC") }}
{{- include "dayloom.secret" (dict "root" . "name" (printf "%s-keys" $name) "data" (dict "keys.json" (toJson (dict "format" 1 "keys" (list $key))))) }}
{{- include "dayloom.secret" (dict "root" . "name" (printf "%s-first-key" $name) "data" (dict "key" $token)) }}
{{- end }}

{{- if not (or .Values.tls.secretName .Values.tls.endsAtProxy) }}
{{- $authority := genCA "dayloom" 825 }}
{{- $hosts := list "localhost" $name (printf "%s.%s" $name .Release.Namespace) (printf "%s.%s.svc" $name .Release.Namespace) (printf "%s.%s.svc.cluster.local" $name .Release.Namespace) }}
{{- $signed := genSignedCert $name nil $hosts 825 $authority }}
{{- include "dayloom.secret" (dict "root" . "name" (printf "%s-tls" $name) "type" "kubernetes.io/tls" "data" (dict "tls.crt" $signed.Cert "tls.key" $signed.Key "ca.crt" $authority.Cert)) }}
{{- end }}
