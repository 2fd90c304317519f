apiVersion: v2
name: dayloom
description: Dayloom's gRPC gateway and plugins as a KubeRay RayService or a plain Deployment.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
