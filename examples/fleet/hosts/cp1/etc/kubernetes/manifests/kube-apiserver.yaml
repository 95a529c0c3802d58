---
apiVersion: v1
kind: Pod
metadata:
  name: kube-apiserver
  namespace: kube-system
spec:
  hostNetwork: true
  dnsPolicy: ClusterFirstWithHostNet
  containers:
    - name: kube-apiserver
      image: registry.example/kube-apiserver:v1.34.3
      command:
        - kube-apiserver
        - --etcd-servers=https://etcd.corp.example:2379
