# noloop_expect with via and address, and acceptances that end.

name-must-go-to-the-sites-servers:
  vars: &via {noloop_expect: [{name: db.lab.example, via: [203.0.113.53]}]}
  hosts: &healthy
    cp1: {is: [debian, plain, kubeadm]}
  manifests: &stock [{object: coredns, corefile: ".:53 {\n kubernetes cluster.local\n forward . /etc/resolv.conf\n}\n"}]
  steps: [{play: audit, passes: false, finds: [{code: name-unresolved, says: [203.0.113.53, 198.51.100.53]}]}]

name-goes-to-the-sites-servers:
  vars: *via
  hosts: *healthy
  manifests:
    - &with-zone {object: coredns, corefile: ".:53 {\n kubernetes cluster.local\n forward . 198.51.100.53\n}\nlab.example:53 {\n forward . 203.0.113.53\n}\n"}
  steps: [{play: audit, passes: true, lacks: [name-unresolved, invalid-input]}]

second-choice-counts-for-via:
  vars: *via
  hosts: *healthy
  manifests:
    - {object: coredns, corefile: ".:53 {\n kubernetes cluster.local\n forward . 203.0.113.53 203.0.113.99 {\n policy sequential\n }\n}\n"}
  steps: [{play: audit, passes: false, finds: [{code: name-unresolved, says: [203.0.113.99]}]}]

record-takes-a-name-from-its-servers:
  vars: *via
  hosts: *healthy
  manifests:
    - &with-record {object: coredns, corefile: ".:53 {\n kubernetes cluster.local\n hosts {\n 192.0.2.80 db.lab.example\n fallthrough\n }\n forward . 198.51.100.53\n}\n"}
  steps: [{play: audit, passes: false, finds: [{code: name-unresolved, says: [no outside server]}]}]

name-must-not-leave:
  vars: {noloop_expect: [{name: db.lab.example, via: []}]}
  hosts: *healthy
  manifests: *stock
  steps: [{play: audit, passes: false, finds: [{code: name-unresolved, says: [198.51.100.53]}]}]

plan-that-breaks-a-route-is-refused:
  vars: {<<: *via, coredns_external_zones: [{zones: [lab.example], nameservers: [203.0.113.99]}]}
  hosts: *healthy
  manifests: [*with-zone]
  steps: [{play: cluster, passes: false, keeps: [hosts], finds: [{code: name-unresolved, says: [203.0.113.99]}]}]

plan-that-makes-the-route-passes:
  vars: {<<: *via, coredns_external_zones: [{zones: [lab.example], nameservers: [203.0.113.53]}]}
  hosts: *healthy
  manifests: *stock
  steps: [{play: cluster, passes: true}]

record-has-the-address:
  vars: {noloop_expect: [{name: db.lab.example, address: 192.0.2.80}]}
  hosts: *healthy
  manifests: [*with-record]
  steps: [{play: audit, passes: true, lacks: [name-unresolved]}]

record-has-another-address:
  vars: {noloop_expect: [{name: db.lab.example, address: 192.0.2.81}]}
  hosts: *healthy
  manifests: [*with-record]
  steps: [{play: audit, passes: false, finds: [{code: name-unresolved, says: [192.0.2.80, 192.0.2.81]}]}]

service-has-another-address:
  vars: {noloop_expect: [{name: db.shop, address: 10.96.0.41}]}
  hosts: *healthy
  manifests: [{object: coredns, corefile: ".:53 {\n kubernetes cluster.local\n forward . /etc/resolv.conf\n}\n"}, {object: service, name: db, namespace: shop, cluster_ip: 10.96.0.40}]
  steps: [{play: audit, passes: false, finds: [{code: name-unresolved, says: [10.96.0.40]}]}]

via-is-no-address:
  vars: {noloop_expect: [{name: db.lab.example, via: dns.lab.example}]}
  hosts: *healthy
  steps: [{play: audit, passes: false, finds: [{code: invalid-input, says: [via]}]}]

acceptance-has-ended:
  vars: {<<: *via, noloop_accept: [{code: name-unresolved, until: "2020-01-31"}]}
  hosts: *healthy
  manifests: *stock
  steps: [{play: audit, passes: false, finds: [{code: name-unresolved, severity: error}, {code: setting-ignored, says: ["2020-01-31"]}]}]

acceptance-still-counts:
  story: YAML makes a date of the unquoted value.
  group_vars: {all: {<<: *via, noloop_accept: [{code: name-unresolved, until: 2999-01-31}]}}
  hosts: *healthy
  manifests: *stock
  steps: [{play: audit, passes: true, lacks: [setting-ignored, invalid-input]}]

until-is-no-date:
  vars: {noloop_accept: [{code: split-dns, until: next week}]}
  hosts: *healthy
  steps: [{play: audit, passes: false, finds: [{code: invalid-input, says: [until]}]}]

name-is-a-typo-of-a-service:
  vars: {noloop_expect: [dbb.shop]}
  manifests:
    - &typo-corefile {object: coredns, corefile: ".:53 {\n kubernetes cluster.local\n forward . 198.51.100.53\n}\n"}
    - &typo-service {text: "{apiVersion: v1, kind: Service, metadata: {name: db, namespace: shop}, spec: {clusterIP: 10.96.0.20}}"}
  steps:
    - {play: audit, passes: true, finds: [{code: name-unresolved, severity: warning, says: [dbb.shop, db.shop.svc]}]}

names-that-are-no-typos:
  vars: {noloop_expect: [db.shop, flowers.shop, {name: dbb.shop, via: [198.51.100.53]}]}
  manifests: [*typo-corefile, *typo-service]
  steps: [{play: audit, passes: true, lacks: [name-unresolved]}]
