# A folder of the node, since a test cluster seldom has volumes that many pods can write to.
apiVersion: v1
kind: PersistentVolume
metadata:
  name: {volume}
spec:
  capacity:
    storage: 1Gi
  accessModes: [ReadWriteMany]
  storageClassName: {volume}
  hostPath:
    path: /var/lib/{volume}
    type: DirectoryOrCreate
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
spec:
  accessModes: [ReadWriteMany]
  storageClassName: {volume}
  resources:
    requests:
      storage: 1Gi
---
apiVersion: batch/v1
kind: Job
metadata:
  name: own-the-volume
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: chown
          image: {image}
          command: [chown, "1000:1000", /data]
          securityContext:
            runAsUser: 0
          volumeMounts:
            - name: data
              mountPath: /data
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: data
