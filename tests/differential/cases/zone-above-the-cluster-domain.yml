story: The block for corp.example is the longest match for the cluster domain, so no Service name resolves.
loops: false
errors: [domain-diverted]
cluster:
  domain: k8s.corp.example
  nodes:
    - resolv_conf: [198.51.100.53]
  coredns:
    - {zones: [.], kubernetes: true, to: [/etc/resolv.conf]}
    - {zones: [corp.example], to: [203.0.113.53]}
