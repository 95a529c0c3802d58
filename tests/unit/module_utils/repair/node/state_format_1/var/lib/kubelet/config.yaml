kind: KubeletConfiguration
resolvConf: /etc/kubernetes/noloop-resolv.conf # stock
