---
apiVersion: v1
kind: ConfigMap
metadata:
  name: coredns
  namespace: kube-system
data:
  Corefile: |
    .:53 {
        kubernetes cluster.local
        forward . 198.51.100.53
    }
    corp.example:53 {
        forward . 203.0.113.53
    }
