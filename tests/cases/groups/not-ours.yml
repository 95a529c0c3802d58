---
# What is not ours to write. Model-labelled.

our-path-is-a-link-to-the-hosts-file:
  hosts:
    cp1: {is: [debian, dnsmasq, kubeadm], files: {/etc/kubernetes/noloop-resolv.conf: -> /etc/resolv.conf}}
  steps:
    - {play: cluster, passes: false, keeps: [hosts], says: [remove the link]}

k0s-where-kubeadm-once-was:
  hosts:
    cp1:
      is: [ubuntu, resolved]
      files:
        /etc/systemd/system/k0sworker.service: "[Service]\nExecStart=/usr/local/bin/k0s worker\n"
        /var/lib/kubelet/config.yaml: "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
  steps:
    - {play: cluster, keeps: [hosts], finds: [{code: not-inspected, says: [k0s]}]}

node-caches-corefile-is-only-assumed:
  story: The Corefile that was given is cured, so the other may well be too. No kubelet restarts for a guess.
  hosts:
    cp1: {is: [debian, plain, kubespray], cluster_dns: 169.254.25.10, dns: [169.254.25.10, 198.51.100.53]}
  manifests:
    - {object: coredns, corefile: ".:53 {\n kubernetes cluster.local in-addr.arpa ip6.arpa\n forward . 198.51.100.53\n}\n"}
  steps:
    - {play: cluster, passes: true, keeps: [hosts], honest: true}
