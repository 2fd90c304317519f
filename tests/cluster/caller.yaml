apiVersion: v1
kind: Pod
metadata:
  name: caller
spec:
  enableServiceLinks: false
  terminationGracePeriodSeconds: 0
  securityContext:
    runAsNonRoot: true
    seccompProfile:
      type: RuntimeDefault
  containers:
    - name: caller
      image: {image}
      command: [python, /script/caller.py, "{address}"]
      env:
        - name: DAYLOOM_KEY
          valueFrom:
            secretKeyRef:
              name: dayloom-first-key
              key: key
      resources:
        requests:
          cpu: 50m
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop: [ALL]
      volumeMounts:
        - name: script
          mountPath: /script
        - name: tls
          mountPath: /tls
        - name: partner
          mountPath: /partner
        - name: data
          mountPath: /data
  volumes:
    - name: script
      configMap:
        name: caller
    - name: tls
      secret:
        secretName: dayloom-tls
    - name: partner
      secret:
        secretName: partner
    - name: data
      persistentVolumeClaim:
        claimName: data
