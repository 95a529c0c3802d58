---
# Names that no outside server answers.

where-they-end:
  hosts:
    cp1: {is: [debian, plain, kubeadm]}
  manifests:
    - object: coredns
      corefile: ".:53 {\n kubernetes cluster.local\n forward . /etc/resolv.conf\n}\nlab.local {\n forward . 203.0.113.53\n}\n"
  explain:
    - {name: nas., end: nxdomain}
    - {name: nas, from: node/cp1, end: nxdomain}
    - {name: printer.local, end: nxdomain}
    - {name: app.localhost, end: nxdomain}
    - {name: nothing.invalid, end: nxdomain}
    - {name: db.shop.svc, from: node/cp1, end: nxdomain}
    - {name: localhost, end: static}
    - {name: wiki.lab.local, end: upstream, servers: [203.0.113.53]}
    - {name: wiki.corp.local, end: upstream}

public-resolver-has-no-site-zone:
  vars: {noloop_expect: [wiki.corp.local]}
  hosts:
    cp1: {is: [debian, plain, kubeadm], dns: [9.9.9.9]}
  steps: [{play: audit, passes: false, finds: [{code: name-unresolved, says: [wiki.corp.local, multicast]}]}]

keystone-has-one-label:
  hosts:
    cp1: {is: [debian, plain, kubeadm], files: &no-search {/etc/resolv.conf: "nameserver 198.51.100.53\n"}}
    cp2: {is: [debian, plain, kubeadm]}
    cp3: {is: [debian, plain, kubeadm], files: {<<: *no-search, /etc/hosts: "127.0.0.1 localhost\n192.0.2.9 osctl\n"}}
  manifests: [{object: occm, auth_url: "http://osctl:5000/v3", dns_policy: Default}]
  outcome: unchanged
  finds: [{code: name-unresolved, severity: warning, hosts: [cp1], says: [osctl, auth-url]}]

site-has-a-local-zone:
  hosts:
    cp1: {is: [debian, plain, kubeadm], search: dc1.corp.local}
    cp2: {is: [ubuntu, resolved, kubeadm], search: corp.local, resolv_conf: /run/systemd/resolve/resolv.conf}
  manifests:
    - {apiVersion: kubeadm.k8s.io/v1beta4, kind: ClusterConfiguration, controlPlaneEndpoint: "api.corp.local:6443"}
  outcome: unchanged
  lacks: [name-unresolved]

agent-joins-at-a-name-that-resolved-keeps:
  hosts:
    cp1: {is: [ubuntu, resolved, k3s]}
    worker:
      is: [ubuntu, resolved, k3s]
      files: {/etc/rancher/k3s/config.yaml: "server: https://api.site.local:6443\ntoken: SECRET-join\n"}
  steps: [{play: audit, passes: false, finds: [{code: name-unresolved, hosts: [worker], says: [systemd-resolved]}]}]

hosts-file-lacks-localhost:
  hosts:
    cp1: {is: [debian, plain, kubeadm], files: {/etc/hosts: "192.0.2.11 cp1\n"}}
  outcome: unchanged
  finds: [{code: name-unresolved, severity: warning, says: [localhost]}]

static-pod-mounts-its-cloud-configuration:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
      files:
        /srv/cloud/own.ini: "[Global]\nauth-url = https://admin:SECRET-url@keystone.invalid/v3\npassword=SECRET-os\n"
        /etc/kubernetes/manifests/occm.yaml: |
          apiVersion: v1
          kind: Pod
          metadata: {name: openstack-cloud-controller-manager, namespace: kube-system}
          spec:
            hostNetwork: true
            containers:
              - name: occm
                image: registry.k8s.io/provider-os/openstack-cloud-controller-manager:v1.34.0
                args: [--cloud-config=$(CLOUD_CONFIG)]
                env: [{name: CLOUD_CONFIG, value: /etc/config/own.ini}]
                volumeMounts: [{name: cloud, mountPath: /etc/config}]
            volumes: [{name: cloud, hostPath: {path: /srv/cloud}}]
  steps: [{play: audit, passes: false, finds: [{code: name-unresolved, severity: error, says: [keystone.invalid, auth-url]}]}]
