---
# What a sosreport doesn't hold is unknown. The commands' output is model-written, in the programs' formats.

loop-is-proven-and-nothing-is-written:
  hosts:
    cp1:
      is: [ubuntu, resolved, kubeadm]
      files:
        /run/systemd/resolve/resolv.conf: null
        /sos_commands/systemd/resolvectl_status: &status "Global\n\nLink 2 (eth0)\n  DNS Servers: 198.51.100.53\n"
  steps:
    - {play: audit, verdict: errors, finds: [{code: forward-loop}], lacks: [no-upstream]}
    - {play: cluster, passes: false, keeps: [hosts]}

uplink-file-is-rebuilt:
  hosts:
    cp1:
      is: [ubuntu, resolved, kubeadm]
      resolv_conf: /run/systemd/resolve/resolv.conf
      files:
        /run/systemd/resolve/resolv.conf: null
        /run/systemd/resolve/stub-resolv.conf: null
        /sos_commands/systemd/resolvectl_status: *status
  steps: &unknown
    - {play: audit, passes: true, verdict: incomplete, finds: [{code: not-inspected, says: [sosreport]}]}
    - {play: cluster, passes: true, keeps: [hosts]}

no-output-of-resolvectl:
  hosts:
    cp1:
      is: [ubuntu, resolved, kubeadm]
      resolv_conf: /run/systemd/resolve/resolv.conf
      files: {/run/systemd/resolve/resolv.conf: null, /sos_logs/sos.log: ""}
  steps: *unknown

no-resolv-conf-at-all:
  hosts:
    cp1: {is: [debian, kubeadm], files: {/sos_logs/sos.log: ""}}
  steps: *unknown

kubelets-file-is-not-collected:
  hosts:
    cp1: {is: [debian, plain, kubeadm], resolv_conf: /etc/pods-resolv.conf, files: {/sos_logs/sos.log: ""}}
  steps: *unknown

kubelets-settings-are-not-collected:
  story: They may well name a file other than the host's, which has loopback.
  hosts:
    cp1:
      is: [debian, dnsmasq, kubeadm]
      files: {/var/lib/kubelet/config.yaml: null, /var/lib/kubelet/kubeadm-flags.env: null, /sos_logs/sos.log: ""}
  steps: *unknown

ps-shows-the-kubelets-flag:
  hosts:
    cp1:
      is: [debian, dnsmasq, kubeadm]
      files:
        /var/lib/kubelet/config.yaml: null
        /var/lib/kubelet/kubeadm-flags.env: null
        /sos_commands/process/ps_auxwwwm: |
          USER PID %CPU %MEM  VSZ RSS TTY STAT START TIME COMMAND
          root 812  2.0  1.1 2000 900 ?   -    Jan01 9:01 /usr/bin/kubelet --resolv-conf=/etc/resolv.conf --x=SECRET-ps
          root   -  0.0    -    -   - -   Ssl  Jan01 0:00 -
  steps:
    - {play: audit, verdict: errors, finds: [{code: forward-loop}]}

settings-of-k3s-are-not-collected:
  hosts:
    cp1:
      is: [debian, dnsmasq]
      files: {/etc/systemd/system/k3s.service: "[Service]\nExecStart=/usr/local/bin/k3s server\n", /sos_logs/sos.log: ""}
  steps:
    - {play: cluster, verdict: incomplete, keeps: [hosts], finds: [{code: not-inspected, says: [k3s, sosreport]}]}

a-whole-one-is-clean:
  hosts:
    cp1: {is: [rocky, nm, kubeadm], files: {/sos_logs/sos.log: ""}}
  manifests:
    - {object: coredns, corefile: ".:53 {\n kubernetes cluster.local\n forward . /etc/resolv.conf\n}\n"}
  steps:
    - {play: audit, verdict: clean}

an-image-without-the-file-is-broken:
  hosts:
    cp1: {is: [debian, plain, kubeadm], resolv_conf: /etc/pods-resolv.conf}
  steps:
    - {play: audit, verdict: errors, finds: [{code: resolv-conf-unusable}]}

loop-is-proven-and-upstreams-are-unknown:
  hosts:
    cp1:
      is: [ubuntu, resolved, kubeadm]
      files: {/run/systemd/resolve/resolv.conf: null, /sos_logs/sos.log: ""}
  steps:
    - {play: cluster, passes: false, keeps: [hosts], finds: [{code: forward-loop}], lacks: [no-upstream]}

kubespray-adds-to-what-is-unknown:
  hosts:
    cp1: {is: [debian, kubespray], files: {/sos_logs/sos.log: ""}}
    w1:
      is: [ubuntu, resolved, kubespray]
      resolv_conf: /run/systemd/resolve/resolv.conf
      files: {/run/systemd/resolve/resolv.conf: null, /sos_logs/sos.log: ""}
  steps: *unknown
