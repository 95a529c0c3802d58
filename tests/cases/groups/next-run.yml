---
kubespray-gets-a-string-for-a-list:
  story: Kubespray's template would join the string's characters, and nothing beats -e.
  hosts: {cp1: {is: [debian, plain]}}
  steps:
    - play: cluster
      args: [-e, "upstream_dns_servers=198.51.100.53,198.51.100.54"]
      passes: false
      finds: [{code: invalid-input, says: [upstream_dns_servers]}]

kubespray-would-drop-dns-over-tls:
  vars: {enable_nodelocaldns: false}
  hosts:
    cp1: {is: [debian, plain, kubespray]}
  manifests:
    - {object: coredns, corefile: ".:53 {\n kubernetes cluster.local\n forward . tls://203.0.113.9 {\n  tls_servername dns.corp.example\n }\n}\n"}
  steps: [{play: audit, finds: [{code: lost-at-next-run, says: [203.0.113.9]}]}]

operators-value-beside-the-playbook-wins:
  story: Either Kubespray gets the operator's server, or the run stops before Kubespray starts.
  hosts: {cp1: {is: [debian, plain]}}
  files:
    site/group_vars/all.yml: {upstream_dns_servers: [203.0.113.77]}
    site/cluster.yml: |
      - hosts: cp1
        gather_facts: false
        tasks: [{copy: {content: "{{ upstream_dns_servers | join(' ') }}", dest: "{{ playbook_dir }}/seen"}}]
  steps:
    - {play: site/cluster.yml, args: [noloop.dns.cluster], says: [upstream_dns_servers]}
    - sh: test ! -e site/seen || grep -q 203.0.113.77 site/seen
