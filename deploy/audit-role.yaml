---
# The rights that noloop.dns.audit needs. None of them changes anything, or reads a Secret.
#   kubectl apply -f audit-role.yaml
#   kubectl -n kube-system create token noloop-dns-audit
apiVersion: v1
kind: ServiceAccount
metadata:
  name: noloop-dns-audit
  namespace: kube-system
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: noloop-dns-audit
rules:
  - apiGroups: [""]
    resources: [nodes, services, pods, events]
    verbs: [list]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list]
  - apiGroups: [apps]
    resources: [deployments, daemonsets, statefulsets]
    verbs: [list]
  - apiGroups: [helm.cattle.io]
    resources: [helmchartconfigs]
    resourceNames: [rke2-coredns]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: noloop-dns-audit
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: noloop-dns-audit
subjects:
  - kind: ServiceAccount
    name: noloop-dns-audit
    namespace: kube-system
---
# Optional: why a DNS pod crashes, and whether a cloud controller idles.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: noloop-dns-audit
  namespace: kube-system
rules:
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: noloop-dns-audit
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: noloop-dns-audit
subjects:
  - kind: ServiceAccount
    name: noloop-dns-audit
    namespace: kube-system
