# Files that another tool has yet to finish, or that are broken, among the manifests. Model-labelled.

other-tools-yaml-stops-nothing:
  manifests:
    - &loops {object: coredns, corefile: ".:53 {\n kubernetes cluster.local\n forward . 127.0.0.1\n}\n"}
    - &cloudformation {text: "Resources:\n  Listener:\n    Action: {Type: forward, Target: !Ref Group}\n"}
    - &variable {apiVersion: v1, kind: ConfigMap, metadata: {name: "${SERVICE}-probe"}, data: {interval: 1m}}
    - text: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web\n"
  steps: &loop-is-found
    - {play: audit, passes: false, finds: [{code: forward-loop}], lacks: [invalid-input]}

files-that-have-no-part-in-dns-leave-a-cluster-clean:
  hosts: &healthy
    cp1: {is: [debian, plain, kubeadm]}
  manifests:
    - &sound {object: coredns, corefile: ".:53 {\n kubernetes cluster.local\n forward . /etc/resolv.conf\n}\n"}
    - *cloudformation
    - *variable
    - text: "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData:\n  password: *****\n"
    - {apiVersion: v1, kind: Secret, metadata: {name: db}, data: {password: <redacted>}}
    - text: "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: ${APP}}\nspec: {template: {spec: {dnsPolicy: ClusterFirst}}}\n"
    - text: "apiVersion: v1\nkind: Service\nmetadata:\n  name: @NAME@\n"
    - text: "Resources:\n  Stack:\n    kind: !Sub x\n    apiVersion: !GetAtt [a, b]\n"
    - text: "{\n  // the compiler's settings\n  \"a\": 1,\n  // more\n  \"b\": 2\n}\n"
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: "my settings"}}
  steps:
    - play: audit
      verdict: clean
      covers: {1.yaml: not-read, 2.yaml: not-read, 3.yaml: not-read, 4.yaml: not-read, 5.yaml: not-read, 9.yaml: not-read}

other-documents-of-a-file-are-checked:
  manifests:
    - text: |
        apiVersion: v1
        kind: Secret
        metadata: {name: db}
        stringData:
          password: *****
        ---
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: coredns, namespace: kube-system}
        data: {Corefile: ".:53 {\n kubernetes cluster.local\n forward . 127.0.0.1\n}\n"}
  steps: *loop-is-found

broken-object-that-shows-no-sign-of-dns:
  hosts: *healthy
  manifests: [*sound, {text: "apiVersion: apps/v1\nkind: DaemonSet\nmetadata: {name: agent\n"}]
  steps: &not-read
    - {play: audit, verdict: incomplete, finds: [{code: not-inspected, says: [1.yaml]}], lacks: [invalid-input, corefile-broken]}

broken-corefile-is-refused-with-its-line:
  hosts: *healthy
  manifests:
    - *variable
    - text: "a: !Ref b\n---\napiVersion: v1\nkind: ConfigMap\ndata:\n  Corefile: x\n y: z\n"
  outcome: refused
  finds: [{code: invalid-input, says: [1.yaml, line 7]}]

network-plugin-with-a-variable-in-its-name:
  hosts: *healthy
  manifests: [*sound, {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: cilium, namespace: "${NS}"}}]
  steps: *not-read

corefile-that-sops-has-encrypted:
  hosts: *healthy
  manifests:
    - &shop {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
    - apiVersion: v1
      kind: ConfigMap
      metadata: &coredns {name: coredns, namespace: kube-system}
      data: {Corefile: &encrypted "ENC[AES256_GCM,data:c2VjcmV0,iv:aXY=,tag:dGFn,type:str]"}
      sops: {version: 3.9.0}
  steps: *not-read

config-map-that-sops-has-encrypted-whole:
  hosts: *healthy
  manifests:
    - *shop
    - {apiVersion: *encrypted, kind: *encrypted, metadata: {name: *encrypted}, data: {Corefile: *encrypted}, sops: {}}
  steps: *not-read

corefile-that-flux-fills-in:
  hosts: *healthy
  manifests:
    - *shop
    - {apiVersion: v1, kind: ConfigMap, metadata: *coredns, data: {Corefile: ".:53 {\n forward . ${UPSTREAM}\n}\n"}}
  steps: *not-read

dns-policy-that-flux-fills-in:
  hosts: *healthy
  manifests: [*sound, {object: occm, dns_policy: "${POLICY}", auth_url: "https://keystone.example"}]
  steps: *not-read

cloud-conf-that-was-redacted:
  hosts: *healthy
  manifests: [*sound, {apiVersion: v1, kind: Secret, metadata: {name: cloud-config}, data: {cloud.conf: REDACTED}}]
  steps: *not-read

one-rendered-file-with-an-encrypted-secret:
  manifests:
    - text: |
        {apiVersion: bitnami.com/v1alpha1, kind: SealedSecret, metadata: {name: db}}
        ---
        {apiVersion: v1, kind: ConfigMap, metadata: {name: "${SERVICE}-probe"}}
        ---
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: coredns, namespace: kube-system}
        data: {Corefile: ".:53 {\n kubernetes cluster.local\n forward . 127.0.0.1\n}\n"}
  steps: *loop-is-found

kubeconfig-given-as-text:
  vars: {noloop_kubeconfig: "apiVersion: v1\nkind: Config\nusers: [{name: admin, user: {token: SECRET-admin}}]\n"}
  steps: [{play: audit, passes: false, finds: [{code: invalid-input, says: [noloop_kubeconfig]}]}]

token-in-a-charts-address:
  manifests:
    - apiVersion: helm.cattle.io/v1
      kind: HelmChart
      metadata: {name: ccm, namespace: kube-system}
      spec: {chart: "https://charts.corp.example/openstack-cloud-controller-manager-2.30.1.tgz?sig=SECRET-chart"}
  steps: [{play: audit, passes: false, finds: [{code: bootstrap-deadlock}]}]
