# A run obeys the operator's settings, wherever they stand, or it refuses.

approval-holds-under-a-limit:
  group_vars: {kube_control_plane: {noloop_approved: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}}
  hosts: &one-loops
    cp1: {is: [debian, plain, kubeadm]}
    w1: {is: [ubuntu, resolved, kubeadm]}
  steps: [{play: cluster, args: [--limit, w1], passes: false, keeps: [hosts]}]

exclusion-in-another-groups-variables:
  group_vars: {kube_control_plane: {noloop_exclude: [w1]}}
  hosts: *one-loops
  steps: [{play: cluster, keeps: [hosts/w1], says: [noloop_exclude]}]

reviewer-struck-a-step:
  hosts: *one-loops
  steps:
    - {play: audit, passes: false}
    - sh: |
        python3 -c "import json; r = json.load(open('out/report.json')); r['plan']['steps'] = []; print(json.dumps(r))" > reviewed.json
    - {play: cluster, args: [-e, noloop_approved=reviewed.json], passes: false, keeps: [hosts]}

approval-covers-what-kubespray-will-render:
  group_vars:
    all:
      upstream_dns_servers: [198.51.100.53]
      enable_nodelocaldns: false
      coredns_external_zones: [{zones: [lab.example], nameservers: [203.0.113.53]}]
  hosts: &fresh
    cp1: {is: [debian, plain]}
  steps:
    - {play: audit, passes: true}
    - sh: cp out/report.json reviewed.json && sed -i s/203.0.113.53/203.0.113.99/ inventory/group_vars/all.yml
    - {play: cluster, args: [-e, noloop_approved=reviewed.json], passes: false, finds: [{code: plan-changed}]}

empty-subject-accepts-nothing:
  vars: {noloop_accept: [{code: bootstrap-deadlock, subject: ""}]}
  manifests:
    - &deadlock {object: occm, auth_url: "https://keystone.corp.example:5000/v3", dns_policy: ClusterFirstWithHostNet}
  steps: [{play: audit, passes: false}]

exclude-pattern-starts-at-the-input:
  story: The pattern fits only a folder above the one that was given.
  vars: {noloop_manifests_exclude: ["test_*/*"]}
  manifests: [*deadlock]
  steps: [{play: audit, passes: false, finds: [{code: bootstrap-deadlock}]}]

acceptance-holds-under-a-limit:
  group_vars: {kube_control_plane: {noloop_accept: [forward-loop]}}
  hosts: *one-loops
  steps: [{play: cluster, args: [--limit, w1], passes: true, keeps: [hosts]}]

repair-and-rollback-exclude-the-same-hosts:
  story: The setting stands on a host that the limit leaves out, in another spelling than on the next.
  hosts:
    cp1: {is: [debian, plain, kubeadm], vars: {noloop_exclude: "w2, w3"}}
    w1: {is: [ubuntu, resolved, kubeadm]}
    w2: {is: [ubuntu, resolved, kubeadm]}
    w3: {is: [debian, plain, kubeadm], vars: {noloop_exclude: [w3, "{{ groups.kube_node[2] }}"]}}
  steps:
    - {play: cluster, args: [-e, '{"noloop_exclude": []}'], passes: true}
    - {play: rollback, args: [--limit, "w1,w2"], passes: true, keeps: [hosts/w2], says: [noloop_exclude]}
    - sh: test ! -e hosts/w1/var/lib/noloop-dns
    - {play: rollback, args: [-e, noloop_exclude=w22], passes: false, keeps: [hosts], says: [Did you mean w2]}

conflict-stops-every-playbook:
  story: The worker's value is the role's default, and counts all the same.
  vars: {noloop_name: example.com}
  hosts:
    cp1: {is: [debian, plain, kubeadm], vars: {noloop_patch_owned: true}}
    w1: {is: [ubuntu, resolved, kubeadm], vars: {noloop_patch_owned: false}}
  steps:
    - play: cluster
      args: &limit [--limit, w1]
      passes: false
      keeps: [hosts]
      finds: [{code: invalid-input, says: [noloop_patch_owned, cp1, w1]}]
    - {play: explain, args: *limit, passes: false, says: &conflict [noloop_patch_owned holds for the whole run]}
    - {play: rollback, args: *limit, passes: false, says: *conflict}

settings-of-a-group-that-kubespray-builds-late:
  story: The control plane is outside the limit, so it never joins k8s_cluster. Its values are still that group's.
  group_vars:
    all: {noloop_fail_on: error}
    k8s_cluster: {noloop_fail_on: incomplete}
  hosts:
    cp1: {is: [debian, plain, kubeadm]}
    w1: {is: [debian, plain, kubeadm]}
  steps: [{play: audit, args: *limit, passes: false, lacks: [invalid-input], says: [noloop_fail_on is incomplete]}]

clusters-facts-hold-under-a-limit:
  group_vars: {kube_control_plane: {upstream_dns_servers: [resolver.example]}}
  hosts: *one-loops
  steps: [{play: audit, args: *limit, passes: false, finds: [{code: invalid-input, says: [upstream_dns_servers]}]}]

misspelt-prefix-outside-the-limit:
  group_vars: {kube_control_plane: {no_loop_approved: reviewed.json}}
  hosts: *one-loops
  steps:
    - play: cluster
      args: *limit
      passes: false
      keeps: [hosts]
      finds: [{code: invalid-input, says: [no_loop_approved, noloop_approved]}]

setting-given-to-a-later-role-alone:
  story: The nodes were read before the role that writes was told to leave one out.
  hosts: *one-loops
  files:
    site.yml: |
      - hosts: all
        gather_facts: false
        tasks:
          - include_role: {name: noloop.dns.detect}
          - include_role: {name: noloop.dns.kubelet}
            vars: {noloop_exclude: [w1]}
  steps: [{play: site.yml, passes: true, keeps: [hosts]}]

setting-given-to-the-plan-beats-the-inventory-in-later-roles:
  vars: {noloop_accept: [split-dns], noloop_output_dir: "{{ 'out' if inventory_hostname == 'cp1' else now() }}"}
  hosts: *one-loops
  files:
    site.yml: |
      - hosts: all
        gather_facts: false
        tasks:
          - import_role: {name: noloop.dns.plan}
            vars: {noloop_accept: [forward-loop]}
          - import_role: {name: noloop.dns.kubelet}
  steps: [{play: site.yml, passes: true, keeps: [hosts], finds: [{code: forward-loop, severity: warning}]}]

approval-set-between-the-plan-and-its-application:
  hosts: *one-loops
  files:
    site.yml: |
      - hosts: all
        gather_facts: false
        tasks:
          - import_role: {name: noloop.dns.plan}
          - set_fact: {noloop_approved: aaaaaaaaaaaaaaaa}
          - import_role: {name: noloop.dns.apply}
  steps: [{play: site.yml, passes: false, keeps: [hosts], says: [noloop_approved was set or changed]}]

everything-is-excluded:
  vars: {noloop_manifests_exclude: ["*.yaml"]}
  manifests: [*deadlock]
  steps: [{play: audit, passes: false, finds: [{code: invalid-input, says: [noloop_manifests_exclude]}]}]
