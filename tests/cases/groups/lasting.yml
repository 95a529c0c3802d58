---
# A cure holds now, keeps what worked, and is the one that the installer's next run agrees with.

kubespray-loop-is-mended-before-kubespray-runs:
  vars: &no-cache {enable_nodelocaldns: false}
  hosts: &looping
    cp1: {is: [debian, plain, kubespray], dns: [10.233.0.3, 198.51.100.53]}
  outcome: fixed
  pods: {cp1: [198.51.100.53]}
  written: {cp1/etc/kubernetes/kubelet-config.yaml: 'resolvConf: "/etc/kubernetes/noloop-resolv.conf"'}
  kubespray: {upstream_dns_servers: [198.51.100.53]}

kubespray-loop-in-a-live-corefile-restarts-no-kubelet:
  vars: *no-cache
  hosts: *looping
  live: true
  manifests:
    - {object: coredns, corefile: ".:53 {\n  kubernetes cluster.local\n  forward . /etc/resolv.conf\n}\n"}
  outcome: fixed
  untouched: [cp1]
  coredns: {example.com: [198.51.100.53]}

kubespray-cured-by-the-export-restarts-no-kubelet:
  vars: {upstream_dns_servers: [198.51.100.53], noloop_exported_upstream_dns_servers: [198.51.100.53]}
  hosts:
    cp1: {is: [debian, plain, kubespray], dns: [169.254.25.10, 198.51.100.53]}
  outcome: unchanged

kubespray-loop-in-a-file-that-the-operator-chose:
  vars: {enable_nodelocaldns: false, kube_resolv_conf: /etc/resolv.conf}
  hosts: *looping
  outcome: fixed
  untouched: [cp1]
  kubespray: {upstream_dns_servers: [198.51.100.53]}

kubespray-would-pick-a-safe-file-itself:
  vars: {enable_nodelocaldns: false, resolvconf_mode: docker_dns}
  hosts:
    cp1: {is: [ubuntu, resolved, kubespray]}
  outcome: fixed
  paths: {cp1: /run/systemd/resolve/resolv.conf}
  kubespray: {upstream_dns_servers: null}

hand-pin-is-carried-into-kubesprays-variables:
  vars: *no-cache
  hosts: *looping
  manifests: &by-hand
    - {object: coredns, corefile: ".:53 {\n  kubernetes cluster.local\n  forward . 198.51.100.99\n}\n"}
  outcome: fixed
  untouched: [cp1]
  coredns: {example.com: [198.51.100.99]}
  kubespray: {upstream_dns_servers: [198.51.100.99]}

hand-pin-is-carried-where-sites-differ:
  vars: *no-cache
  hosts:
    cp1: {is: [debian, plain, kubespray], dns: [10.233.0.3, 198.51.100.53]}
    w1: {is: [debian, plain, kubespray], dns: [10.233.0.3, 203.0.113.53]}
  manifests: *by-hand
  outcome: fixed
  untouched: [cp1, w1]
  kubespray: {upstream_dns_servers: [198.51.100.99]}

hand-pin-outlives-a-bad-address-beside-it:
  vars: *no-cache
  hosts: *looping
  manifests:
    - {object: coredns, corefile: ".:53 {\n  kubernetes cluster.local\n  forward . 10.233.0.3 198.51.100.99\n}\n"}
  outcome: fixed
  coredns: {example.com: [198.51.100.99]}
  kubespray: {upstream_dns_servers: [198.51.100.99]}

hand-pin-with-tls-stays:
  vars: *no-cache
  hosts: *looping
  manifests:
    - {object: coredns, corefile: ".:53 {\n  kubernetes cluster.local\n  forward . tls://198.51.100.99\n}\n"}
  outcome: fixed
  corefile_keeps: ["tls://198.51.100.99"]
  kubespray: {upstream_dns_servers: null}

hand-pin-stays-while-a-kubeadm-node-is-mended:
  hosts:
    cp1: {is: [ubuntu, resolved, kubeadm]}
  manifests: *by-hand
  outcome: fixed
  coredns: {example.com: [198.51.100.99]}

managers-file-lacks-a-search-domain:
  hosts:
    cp1:
      is: [ubuntu, resolved, kubeadm]
      files: {/etc/resolv.conf: "nameserver 127.0.0.53\nsearch lab.example corp.example\n"}
  outcome: fixed
  paths: {cp1: /etc/kubernetes/noloop-resolv.conf}
  search: {cp1: [lab.example, corp.example]}

kubesprays-own-choice-lacks-a-search-domain:
  vars: {resolvconf_mode: none}
  hosts:
    cp1:
      is: [ubuntu, resolved, kubespray]
      files: {/etc/resolv.conf: "nameserver 127.0.0.53\nsearch lab.example\n"}
  outcome: fixed
  search: {cp1: [lab.example]}

only-the-kubelets-file-has-a-search-domain:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
      resolv_conf: /etc/pods.conf
      files: {/etc/pods.conf: "nameserver 127.0.0.1\nsearch lab.example\n"}
  outcome: fixed
  search: {cp1: [corp.example, lab.example]}
  written: {cp1/etc/kubernetes/noloop-resolv.conf: Its search domains come from /etc/pods.conf}
