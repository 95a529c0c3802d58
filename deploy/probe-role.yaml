---
# More rights for the account of audit-role.yaml, so that an audit with only a kubeconfig can send real queries.
#   kubectl apply -f audit-role.yaml -f probe-role.yaml
#
# To ask the DNS pods. RBAC can't tell them from the namespace's other pods, so this opens the ports of those too.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: noloop-dns-probe
  namespace: kube-system
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [get]
  - apiGroups: [""]
    resources: [pods/portforward]
    verbs: [get, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: noloop-dns-probe
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: noloop-dns-probe
subjects:
  - kind: ServiceAccount
    name: noloop-dns-audit
    namespace: kube-system
---
# The rest is for noloop_probe_pods=true noloop_probe_namespace=noloop-dns-probes.
# Whoever may start pods in a namespace can read its Secrets, so they get an empty one, which allows no privilege.
apiVersion: v1
kind: Namespace
metadata:
  name: noloop-dns-probes
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: noloop-dns-probe
  namespace: noloop-dns-probes
rules:
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [create, delete]
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, list]  # `create` is for a dry run
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: noloop-dns-probe
  namespace: noloop-dns-probes
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: noloop-dns-probe
subjects:
  - kind: ServiceAccount
    name: noloop-dns-audit
    namespace: kube-system
