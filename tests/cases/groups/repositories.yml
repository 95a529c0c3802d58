# Folders that hold more than manifests, and manifests that are damaged. Model-labelled.

kind-and-group-are-both-misspelt:
  hosts: &healthy
    cp1: {is: [debian, plain, kubeadm]}
  manifests: [{apiVersion: app/v1, kind: DeamonSet, metadata: {name: occm, namespace: kube-system}}]
  steps: &not-clean
    - {play: audit, finds: [{code: [not-inspected, invalid-input]}]}

export-cut-short-before-its-name:
  hosts: *healthy
  manifests:
    - text: "apiVersion: v1\ndata:\n  Corefile: |\n    .:53 {\n      forward . 127.0.0.1\n    }\nkind: ConfigMap\n"
  steps: *not-clean

corefile-key-is-misspelt:
  hosts: *healthy
  manifests:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: coredns, namespace: kube-system}, data: {corefile: ".:53 {\n forward . 127.0.0.1\n}\n"}}
  steps: *not-clean

link-to-a-folder-above:
  vars: {noloop_manifests: [repo/prod]}
  hosts: *healthy
  files:
    repo/prod/shop.yaml: &shop {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
    repo/prod/base: -> ..
    repo/dns.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {name: coredns, namespace: kube-system}, data: {Corefile: ".:53 {\n kubernetes cluster.local\n forward . 127.0.0.1\n}\n"}}
  steps: *not-clean

template-that-renders-nothing:
  vars: &site {noloop_manifests: [site]}
  hosts: *healthy
  files: {site/shop.yaml: *shop, site/pdb.yaml: "---\n# Source: chart/templates/pdb.yaml\n"}
  steps: &clean
    - {play: audit, lacks: [not-inspected, invalid-input]}

values-that-override-nothing:
  vars: *site
  hosts: *healthy
  files: {site/shop.yaml: *shop, site/values.yaml: "# no overrides\n"}
  steps: *clean

schema-and-json-patch:
  vars: *site
  hosts: *healthy
  files:
    site/shop.yaml: *shop
    site/values.schema.json: '{"type": "object"}'
    site/patch.yaml: "- {op: replace, path: /spec/replicas, value: 3}\n"
  steps: *clean

values-whose-name-is-part-of-another:
  vars: {noloop_manifests: [site, extra/rendered-values.yaml]}
  hosts: *healthy
  files: {site/shop.yaml: *shop, site/values.yaml: "a: 1\n", extra/rendered-values.yaml: *shop}
  steps: *clean

two-versions-of-an-object-that-has-no-part-in-dns:
  hosts: *healthy
  manifests:
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}, spec: {replicas: 1}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}, spec: {replicas: 3}}
  steps: *clean

corefiles-that-differ-by-a-line-end:
  hosts: *healthy
  manifests:
    - {object: coredns, corefile: ".:53 {\n kubernetes cluster.local\n forward . /etc/resolv.conf\n}\n"}
    - {object: coredns, corefile: ".:53 {\n kubernetes cluster.local\n forward . /etc/resolv.conf\n}"}
  steps: *clean

dead-link-that-is-no-manifest:
  vars: *site
  hosts: *healthy
  files: {site/shop.yaml: *shop, site/LICENSE: -> ../../nowhere/LICENSE}
  steps: *clean

virtual-node:
  hosts: *healthy
  manifests:
    - {apiVersion: v1, kind: Node, metadata: {name: cp1}}
    - {apiVersion: v1, kind: Node, metadata: {name: vk, labels: {type: virtual-kubelet}}}
  steps: *clean

latin-1-comment-changes-nothing:
  hosts: *healthy
  manifests:
    - encoding: latin-1
      text: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: coredns, namespace: kube-system}\ndata:\n  Corefile: |\n    # Zürich\n    .:53 {\n      kubernetes cluster.local\n      forward . 127.0.0.1\n    }\n"
  outcome: fixed
  finds: [{code: forward-loop}]

other-yaml-is-listed-and-stops-nothing:
  vars: {noloop_manifests: [site], noloop_manifests_exclude: [old/, "*.bak.yaml"]}
  hosts: *healthy
  files:
    site/shop.yaml: *shop
    site/.gitlab-ci.yml: "job: {script: !reference [a, b]}\n"
    site/.github/workflows/lint.yml: "on: push\n"
    site/mkdocs.yml: "format: !!python/name:a.b\n"
    site/roles/service.yaml: "apiVersion: v1\nkind: Service\nmetadata:\n  name: {{ name }}\n"
    site/web/kustomization.yaml: {patches: [{path: size.yaml}]}
    site/web/size.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {name: coredns}}
    site/login.yaml: {apiVersion: v1, kind: Secret, metadata: {name: login}, data: {a: "ENC[AES256_GCM,data:x]"}, sops: {}}
    site/gotk-sync.yaml: "# Flux fills this in\n"
    site/anchors.yaml: "apiVersion: v1\nkind: Namespace\nmetadata: {name: &a one, labels: {a: &a two, b: *a}}\n"
    site/kms.yaml: {apiVersion: v1, kind: EncryptionConfig}
    site/old/dns.yaml: "kind: ["
    site/dns.bak.yaml: "kind: ["
  outcome: unchanged
  lacks: [not-inspected, invalid-input]
  covers:
    {shop.yaml: judged, anchors.yaml: judged, gotk-sync.yaml: not-read,
     .gitlab-ci.yml: not-read, lint.yml: not-read, mkdocs.yml: not-read, service.yaml: not-read,
     login.yaml: not-read, site/old: not-read, dns.bak.yaml: not-read}

patch-that-sets-a-dns-policy:
  vars: *site
  files:
    site/shop.yaml: *shop
    site/kustomization.yaml: {patchesStrategicMerge: [occm.yaml]}
    site/occm.yaml: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: occm}, spec: {template: {spec: {dnsPolicy: None}}}}
  steps: [{play: audit, passes: false, finds: [{code: not-inspected, says: [kustomization.yaml, DaemonSet occm]}]}]

bare-values-file:
  vars: {noloop_manifests: [occm.yaml]}
  files: {occm.yaml: "dnsPolicy: ClusterFirstWithHostNet\n"}
  steps: [{play: audit, verdict: incomplete, finds: [{code: not-inspected, says: [occm.yaml, helm template]}]}]

nodes-with-two-clusters-in-one-repository:
  vars: *site
  hosts: *healthy
  files: &two
    site/clusters/prod/cni.yaml:
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: cilium}
      spec: &cni {template: {spec: {hostNetwork: true, containers: [{name: agent, image: agent}]}}}
    site/clusters/test/cni.yaml: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: calico-node}, spec: *cni}
  outcome: unchanged
  finds: [{code: not-inspected, says: [several clusters, prod and test, noloop_cluster]}]

one-of-two-clusters:
  vars: {noloop_manifests: [site], noloop_manifests_exclude: [clusters/test]}
  hosts: *healthy
  files: *two
  steps: *clean

damaged-file-that-shows-no-object:
  vars: *site
  hosts: *healthy
  files: {site/shop.yaml: *shop, site/notes.yaml: "a: ["}
  outcome: unchanged
  finds: [{code: not-inspected, says: [notes.yaml]}]

other-yaml-with-tags-of-its-own:
  vars: *site
  hosts: *healthy
  files:
    site/shop.yaml: *shop
    site/mkdocs.yml: "nav: [kind.md, port-forward.md]\nemoji: !!python/name:material.twemoji\n"
    site/secrets.yml: "kind_version: 1\nword: !vault abc\n"
  steps: *clean

stages-at-the-top-of-a-repository:
  vars: *site
  hosts: *healthy
  files:
    site/prod/cni.yaml: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: cilium}, spec: *cni}
    site/staging/cni.yaml: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: calico-node}, spec: *cni}
  outcome: unchanged
  finds: [{code: not-inspected, says: [several clusters, prod and staging]}]
