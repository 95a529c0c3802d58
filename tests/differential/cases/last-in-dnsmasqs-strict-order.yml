story: dnsmasq turns to the cluster only when both outside servers refuse.
loops: true
errors: [forward-loop]
cluster:
  family: ipv6
  nodes:
    - resolv_conf: ["2001:db8:1::11"]
      resolvers:
        - program: dnsmasq
          listen: ["2001:db8:1::11"]
          forwards: {.: ["2001:db8:53::1", "2001:db8:53::2", "fd00:96::a"]}
          options: [strict-order]
  coredns:
    - {zones: [.], kubernetes: true, to: [/etc/resolv.conf]}
