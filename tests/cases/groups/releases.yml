# Helm releases as people commit them. Model-labelled.

argo-application:
  manifests:
    - apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata: {name: occm, namespace: argocd}
      spec:
        destination: {namespace: kube-system}
        source:
          chart: &occm openstack-cloud-controller-manager
          targetRevision: 2.36.0
          helm:
            values: |
              # for the service catalog
              dnsPolicy: ClusterFirstWithHostNet
              cloudConfig:
                global:
                  auth-url: https://keystone.corp.example/v3
  outcome: fixed
  finds: [{code: bootstrap-deadlock, says: [Application argocd/occm, keystone.corp.example]}]
  outputs: {changes/application.*: ["kind: Application", "dnsPolicy: Default", "# for the service catalog", auth-url]}

argo-parameter-beats-the-values:
  manifests:
    - apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata: {name: occm, namespace: argocd}
      spec:
        sources:
          - {ref: values}
          - chart: *occm
            targetRevision: 2.36.0
            helm:
              valuesObject: {dnsPolicy: Default}
              parameters: [{name: dnsPolicy, value: ClusterFirstWithHostNet}, {name: token, value: SECRET-a}]
  outcome: fixed
  outputs: {changes/*: [no patch, spec.sources.1.helm.parameters, "dnsPolicy: Default"]}

k3s-chart-with-a-password:
  manifests:
    - apiVersion: helm.cattle.io/v1
      kind: HelmChart
      metadata: {name: occm, namespace: kube-system}
      spec:
        chart: https://charts.corp.example/openstack-cloud-controller-manager-2.30.1.tgz
        valuesContent: |
          cluster: {name: edge}
          cloudConfig:
            global:
              password: SECRET-openstack
  outcome: fixed
  finds: [{code: bootstrap-deadlock, says: [default of the chart, 2.30.1]}]
  outputs: {changes/helmchart.*: [no patch, "dnsPolicy: Default", "name: edge", "password: (hidden)"]}

azimuth-overrides-in-a-secret:
  manifests:
    - apiVersion: v1
      kind: Secret
      metadata: {name: ccm-config}
      stringData: {defaults: "secret: {create: false}\n", overrides: "dnsPolicy: ClusterFirstWithHostNet\na: SECRET-a\n"}
    - apiVersion: addons.stackhpc.com/v1alpha1
      kind: HelmRelease
      metadata: {name: dev-ccm}
      spec:
        chart: {name: *occm, version: 2.36.0}
        targetNamespace: openstack-system
        valuesSources: [{secret: {name: ccm-config, key: defaults}}, {secret: {name: ccm-config, key: overrides}}]
  outcome: fixed
  outputs: {changes/*: [stringData.overrides of Secret, "dnsPolicy: Default"]}

flux-values-in-a-config-map:
  manifests:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: occm}, data: {values.yaml: "dnsPolicy: ClusterFirstWithHostNet\nlogVerbosityLevel: 4\n"}}
    - &flux
      apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      metadata: {name: occm, namespace: kube-system}
      spec: {chart: &pinned {spec: {chart: *occm, version: 2.36.0}}, valuesFrom: [{kind: ConfigMap, name: occm}]}
  outcome: fixed
  outputs: {changes/configmap.*: ["dnsPolicy: Default", "logVerbosityLevel: 4"]}

flux-values-from-a-generator:
  vars: {noloop_manifests: [site]}
  files:
    site/release.yaml: *flux
    site/kustomization.yaml: {configMapGenerator: [{name: occm, files: [values.yaml=cloud.yaml]}]}
    site/cloud.yaml: "dnsPolicy: ClusterFirstWithHostNet\n"
  outcome: fixed
  covers: {cloud.yaml: judged}
  outputs: {changes/*: [the file cloud.yaml, "dnsPolicy: Default"]}

values-that-were-not-given:
  manifests: [*flux]
  outcome: unchanged
  finds: [{code: not-inspected, says: [without some of its values, ConfigMap occm]}]

healthy-releases:
  hosts: &healthy
    cp1: {is: [debian, plain, kubeadm]}
  manifests:
    - {<<: *flux, spec: {chart: *pinned}}
    - {<<: *flux, metadata: {name: web}, spec: {chart: {spec: {chart: nginx}}, values: {dnsPolicy: None}}}
    - {<<: *flux, metadata: {name: cni}, spec: {chart: {spec: {chart: cilium}}, values: {k8sServiceHost: api.corp.example}}}
    - {<<: *flux, metadata: {name: calico}, spec: {chart: {spec: {chart: tigera-operator}}}}
    - {<<: *flux, metadata: {name: hcloud}, spec: {chart: {spec: {chart: hcloud-cloud-controller-manager}}}}
    - {<<: *flux, metadata: {name: coredns}, spec: {chart: {spec: {chart: coredns}}}}
    - {<<: *flux, metadata: {name: cache}, spec: {chart: {spec: {chart: node-local-dns}}}}
  outcome: unchanged
  verdict: clean
  covers: {kube-system/coredns: judged, kube-system/cilium: judged}

policy-left-to-a-version-range:
  manifests: [{<<: *flux, spec: {chart: {spec: {chart: *occm, version: 2.x}}}}]
  outcome: unchanged
  finds: [{code: not-inspected, says: [not known for version 2.x]}]

version-that-ignores-the-policy:
  manifests: [{<<: *flux, spec: {chart: {spec: {chart: *occm, version: 2.30.4}}, values: {dnsPolicy: ClusterFirstWithHostNet}}}]
  outcome: unchanged
  finds: [{code: setting-ignored, says: [2.30.4]}]

policy-left-to-a-template:
  manifests:
    - apiVersion: addons.cluster.x-k8s.io/v1alpha1
      kind: HelmChartProxy
      metadata: {name: occm}
      spec:
        chartName: *occm
        valuesTemplate: "{{- if .Cluster.spec.paused }}\ndnsPolicy: None\n{{- else }}\ndnsPolicy: Default\n{{- end }}\n"
  outcome: unchanged
  finds: [{code: not-inspected, says: [dnsPolicy to be filled in later]}]

cloud-controller-of-an-unknown-chart:
  manifests: [{<<: *flux, spec: {chart: {spec: {chart: acme-cloud-controller-manager}}}}]
  outcome: unchanged
  finds: [{code: not-inspected, says: [acme-cloud-controller-manager, helm template]}]

calico-with-the-apis-name:
  manifests:
    - {<<: *flux, spec: {chart: {spec: {chart: tigera-operator}}, values: {kubernetesServiceEndpoint: {host: api.corp.example}}}}
  outcome: fixed
  finds: [{code: bootstrap-deadlock, says: [api.corp.example]}]
  outputs: {changes/*: ["dnsPolicy: Default"]}

coredns-chart-that-loops:
  hosts: *healthy
  manifests:
    - <<: *flux
      metadata: {name: coredns}
      spec:
        chart: {spec: {chart: coredns}}
        values:
          servers:
            - port: 53
              plugins:
                - {name: health}
                - {name: ready}
                - {name: kubernetes, parameters: cluster.local}
                - {name: forward, parameters: . 127.0.0.1}
                - {name: cache, parameters: 7}
  outcome: fixed
  finds: [{code: forward-loop}]
  outputs: {changes/helmrelease.*: [servers, "parameters: cluster.local", "parameters: 7", "parameters: . 198.51.100.53"]}

node-cache-chart-that-loops:
  hosts: *healthy
  manifests:
    - {<<: *flux, spec: {chart: {spec: {chart: node-local-dns}}, values: {config: {upstreamServers: 169.254.20.25}}}}
  outcome: fixed
  finds: [{code: forward-loop}]
  outputs: {changes/helmrelease.*: ["upstreamServers: 198.51.100.53"]}

broken-release-behind-a-sound-one:
  manifests:
    - {<<: *flux, spec: {chart: *pinned, values: {dnsPolicy: ClusterFirstWithHostNet}}}
    - {<<: *flux, spec: {chart: *pinned, values: {dnsPolicy: Default}}}
  steps: [{play: audit, finds: [{code: not-inspected, severity: error, says: [0.yaml, 1.yaml]}]}]

umbrella-chart-in-the-repository:
  hosts: *healthy
  vars: {noloop_manifests: [site]}
  files:
    site/apps/cloud.yaml:
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata: {name: cloud, namespace: argocd}
      spec: {source: {path: infra/cloud}}
    site/infra/cloud/Chart.yaml: {name: cloud, dependencies: [{name: *occm, alias: ccm, version: 2.36.0}]}
    site/infra/cloud/values.yaml: {ccm: {dnsPolicy: ClusterFirstWithHostNet}}
  outcome: fixed
  finds: [{code: bootstrap-deadlock}]
  lacks: [not-inspected]
  outputs: {changes/application.*: [infra/cloud/values.yaml, "ccm:\n  dnsPolicy: Default"]}

values-file-of-another-chart:
  vars: {noloop_manifests: [site]}
  files:
    site/apps/occm.yaml:
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata: {name: occm, namespace: argocd}
      spec: {source: {chart: *occm, targetRevision: 2.36.0, helm: {valueFiles: [values.yaml]}}}
    site/exporter/Chart.yaml: {name: exporter}
    site/exporter/values.yaml: {dnsPolicy: ClusterFirstWithHostNet}
  steps: [{play: audit, lacks: [bootstrap-deadlock]}]

parameter-with-a-list-index:
  manifests:
    - apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata: {name: coredns, namespace: argocd}
      spec:
        destination: {namespace: kube-system}
        source:
          chart: coredns
          helm:
            valuesObject:
              servers:
                - port: 53
                  plugins: [{name: kubernetes, parameters: cluster.local}, {name: forward, parameters: . 192.0.2.53}, {name: health}, {name: ready}]
            parameters: [{name: "servers[0].plugins[1].parameters", value: . 127.0.0.1}]
  steps: [{play: audit, finds: [{code: forward-loop}], lacks: [corefile-broken]}]

post-renderer-with-a-dns-setting:
  manifests:
    - <<: *flux
      spec:
        chart: *pinned
        postRenderers: [{kustomize: {patches: [{target: {kind: DaemonSet}, patch: "[{op: add, path: /spec/template/spec/dnsPolicy, value: None}]"}]}}]
  steps: [{play: audit, finds: [{code: bootstrap-deadlock}]}]

release-whose-namespace-is-set-elsewhere:
  manifests:
    - {<<: *flux, metadata: {name: occm}, spec: {chart: *pinned, values: {dnsPolicy: ClusterFirstWithHostNet}}}
  outcome: fixed
  outputs: {changes/helmrelease.*: [-n ITS_NAMESPACE, "metadata:\n  name: occm\nspec:"]}

proxies-for-two-clusters:
  manifests:
    - &proxy
      apiVersion: addons.cluster.x-k8s.io/v1alpha1
      kind: HelmChartProxy
      metadata: {name: occm}
      spec: {chartName: *occm, version: 2.36.0, clusterSelector: {matchLabels: {site: east}}}
    - {<<: *proxy, metadata: {name: cni}, spec: {chartName: cilium, clusterSelector: {matchLabels: {site: west}}}}
  steps: [{play: audit, finds: [{code: not-inspected, says: [several clusters, site=east, site=west]}]}]

proxies-that-select-by-differing-labels:
  hosts: *healthy
  manifests:
    - *proxy
    - {<<: *proxy, metadata: {name: cni}, spec: {chartName: cilium, clusterSelector: {matchLabels: {cni: cilium}}}}
  steps: [{play: audit, lacks: [not-inspected]}]
