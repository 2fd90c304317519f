apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: dayloom
resources: [namespace.yaml, dayloom.yaml]
