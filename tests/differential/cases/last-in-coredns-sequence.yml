story: CoreDNS turns to its second upstream only when the first is down. The node cache asks it over TCP.
loops: true
errors: [forward-loop]
cluster:
  nodes:
    - resolv_conf: [198.51.100.53]
      resolvers:
        - {program: unbound, listen: [198.18.1.11], forwards: {.: [198.51.100.53], lab.example: [10.96.0.10]}}
  coredns:
    - {zones: [.], kubernetes: true, to: [/etc/resolv.conf]}
    - {zones: [lab.example], to: [203.0.113.53, 198.18.1.11], options: [sequential]}
  node_cache:
    - {zones: [.], to: [10.96.0.10], options: [force_tcp]}
