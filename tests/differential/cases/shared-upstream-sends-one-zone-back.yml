story: The nodes' own upstream is safe for other names, so it must not be chosen to cure this zone's forward.
loops: true
errors: [forward-loop]
cluster:
  nodes:
    - resolv_conf: [198.18.1.11]
      resolvers:
        - {program: dnsmasq, listen: [198.18.1.11], forwards: {.: [198.51.100.53], lab.example: [10.96.0.10]}}
  coredns:
    - {zones: [.], kubernetes: true, to: [/etc/resolv.conf]}
    - {zones: [lab.example], to: [198.18.1.11]}
