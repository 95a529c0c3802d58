story: A second port on loopback, the cluster domain sent back, and a fourth server that no pod gets. None is a loop.
loops: false
errors: []
cluster:
  nodes:
    - resolv_conf: [127.0.0.1]
      kubelet_file: [198.18.1.11, 198.51.100.54, 203.0.113.53, 10.96.0.10]
      resolvers:
        - program: dnsmasq
          listen: [127.0.0.1, 198.18.1.11]
          forwards: {.: [198.51.100.53], cluster.local: [10.96.0.10]}
  coredns:
    - {zones: [.], kubernetes: true, to: ["127.0.0.1#5301"]}
    - {zones: [.], port: 5301, to: [/etc/resolv.conf]}
