---
apiVersion: v1
kind: Secret
metadata:
  name: cloud-config
  namespace: kube-system
stringData:
  cloud.conf: |
    [Global]
    auth-url=https://keystone.corp.example:5000/v3
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: openstack-cloud-controller-manager
  namespace: kube-system
spec:
  template:
    spec:
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      tolerations:
        - key: node.cloudprovider.kubernetes.io/uninitialized
          operator: Exists
      containers:
        - name: openstack-cloud-controller-manager
          image: registry.example/openstack-cloud-controller-manager:v1.34.0
      volumes:
        - name: cloud-config
          secret:
            secretName: cloud-config
