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
    resources: [nodes, namespaces, services, pods, events]
    verbs: [list]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list]
  - apiGroups: [apps]
    resources: [deployments, daemonsets, statefulsets]
    verbs: [list]
  # The records of headless Services, and whether CoreDNS's own role is enough.
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [list]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles, clusterrolebindings]
    verbs: [list]
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: [list]
  - apiGroups: [helm.cattle.io]
    resources: [helmchartconfigs]
    resourceNames: [rke2-coredns]
    verbs: [get]
  # What can block, redirect or change DNS. Where the cluster has such a kind, an audit without it is incomplete.
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [list]
  - apiGroups: [policy.networking.k8s.io]
    resources: [adminnetworkpolicies, baselineadminnetworkpolicies, clusternetworkpolicies]
    verbs: [list]
  - apiGroups: [crd.projectcalico.org]
    resources: [networkpolicies, globalnetworkpolicies, hostendpoints]
    verbs: [list]
  - apiGroups: [projectcalico.org]
    resources: [networkpolicies, globalnetworkpolicies, hostendpoints]
    verbs: [list]
  - apiGroups: [cilium.io]
    resources:
      - ciliumnetworkpolicies
      - ciliumclusterwidenetworkpolicies
      - ciliumlocalredirectpolicies
      - ciliumegressgatewaypolicies
    verbs: [list]
  - apiGroups: [crd.antrea.io]
    resources: [networkpolicies, clusternetworkpolicies, egresses]
    verbs: [list]
  - apiGroups: [k8s.ovn.org]
    resources: [egressfirewalls, adminpolicybasedexternalroutes]
    verbs: [list]
  - apiGroups: [network.openshift.io]
    resources: [egressnetworkpolicies]
    verbs: [list]
  - apiGroups: [operator.openshift.io]
    resources: [dnses]
    verbs: [list]
  - apiGroups: [kubeovn.io]
    resources: [security-groups, subnets, vpc-dnses, switch-lb-rules]
    verbs: [list]
  - apiGroups: [networking.k8s.aws]
    resources: [clusternetworkpolicies, applicationnetworkpolicies]
    verbs: [list]
  - apiGroups: [vpcresources.k8s.aws]
    resources: [securitygrouppolicies]
    verbs: [list]
  - apiGroups: [networking.gke.io]
    resources: [fqdnnetworkpolicies]
    verbs: [list]
  - apiGroups: [networking.istio.io]
    resources: [proxyconfigs]
    verbs: [list]
  - apiGroups: [kuma.io]
    resources: [meshes]
    verbs: [list]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingadmissionpolicies]
    verbs: [list]
  - apiGroups: [kyverno.io]
    resources: [clusterpolicies, policies]
    verbs: [list]
  - apiGroups: [policies.kyverno.io]
    resources: [mutatingpolicies]
    verbs: [list]
  - apiGroups: [mutations.gatekeeper.sh]
    resources: [assign, modifyset]
    verbs: [list]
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
