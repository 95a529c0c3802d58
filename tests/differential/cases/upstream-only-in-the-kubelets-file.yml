story: The host's upstream is on another port. After the repair, a second run must still know the kubelet's old file.
loops: true
errors: [forward-loop]
cluster:
  nodes:
    - resolv_conf: [127.0.0.1]
      kubelet_file: [127.0.0.1, 203.0.113.53]
      resolvers:
        - {program: dnsmasq, listen: [127.0.0.1], forwards: {.: ["198.51.100.53#5353"]}}
  coredns:
    - {zones: [.], kubernetes: true, to: [/etc/resolv.conf]}
