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
