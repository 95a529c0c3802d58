# No error about the running cluster rests on what was only assumed, or only planned. Model-labelled.

deployment-that-only-scales-coredns:
  story: It is applied over the installer's own Deployment, so it says nothing of the pods.
  manifests:
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: coredns, namespace: kube-system}, spec: {replicas: 3}}
  steps: [{play: audit, passes: true, lacks: [forward-loop]}]

old-image-and-no-corefile:
  manifests: [&old {object: coredns-image, version: 1.6.6}]
  steps: &passes [{play: audit, passes: true, lacks: [corefile-broken]}]

old-image-and-no-corefile-on-nodes:
  hosts: &healthy
    cp1: {is: [debian, plain, kubeadm]}
  manifests: [*old]
  steps: *passes

service-on-another-port-and-no-corefile:
  hosts: *healthy
  manifests:
    - {object: coredns-image, version: 1.11.3}
    - apiVersion: v1
      kind: Service
      metadata: {name: kube-dns, namespace: kube-system}
      spec: {clusterIP: 10.96.0.10, ports: [{port: 53, protocol: UDP, targetPort: 5353}]}
  steps: *passes

zone-that-is-not-to-be-cached:
  vars: &uncached
    coredns_external_zones: [{zones: [lab.example], nameservers: [203.0.113.53], cache: 0}]
  hosts: *healthy
  manifests: &corefile
    - {object: coredns, corefile: ".:53 {\n kubernetes cluster.local\n forward . /etc/resolv.conf\n}\n"}
  steps:
    - {play: audit, passes: true, lacks: [corefile-broken]}
    - sh: grep -q lab.example out/Corefile && ! grep -q cache out/Corefile

kubespray-will-render-cache-0:
  vars: *uncached
  hosts:
    cp1: {is: [debian, plain, kubespray]}
  steps:
    - {play: audit, passes: false, finds: [{code: corefile-broken, moment: installed}]}
    - sh: |
        python3 -c "import json; assert not [f for f in json.load(open('out/report.json'))['findings'] if f['code'] == 'corefile-broken' and 'now' in f['moments']]"

zone-with-a-line-that-coredns-refuses:
  vars:
    coredns_external_zones: [{zones: [lab.example], nameservers: [203.0.113.53], cache: -5}]
  hosts: *healthy
  manifests: *corefile
  steps: [{play: audit, passes: false, lacks: [corefile-broken], finds: [{code: change-blocked, says: [coredns_external_zones]}]}]
