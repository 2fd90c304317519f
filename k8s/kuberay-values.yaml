# Values for KubeRay's own kuberay-operator chart, 1.7 or later. Install it in kuberay-system,
# the namespace that Dayloom's NetworkPolicy lets through to Ray's dashboard.
watchNamespace: [dayloom]
