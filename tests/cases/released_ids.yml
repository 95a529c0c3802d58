---
# The ids that an audit of each case gave at commit 0248355. Operators store them, so a reworded finding keeps its id.
# Where a result was wrong and is corrected, move its id to `corrected`, as CASE: {ID: the reason}.

corrected:
  combinations/sixteen-upstreams:
    invalid-input-72b8a343dd: The Corefile is understood, and CoreDNS can't start on it. That is corefile-broken.
  core/forward-to-own-service:
    upstream-drift-90e129c0db: The operator wrote that forward, so it is no pin of ours. The loop is still reported.

ids:
  cluster/node-resolver-sends-all-back: forward-loop-f6fea6e3f7
  cluster/loop-in-one-zone: forward-loop-da466a4112
  cluster/node-cache-and-coredns-ask-each-other: forward-loop-d3b2fd7827
  cluster/custom-corefile-survives: forward-loop-90db24479f
  cluster/air-gapped: forward-loop-0dc7ae61bd
  cluster/split-dns-is-not-merged: forward-loop-0dc7ae61bd split-dns-9080204f25
  cluster/cluster-domain-hides-nodes: domain-shadowed-c5a803d82e domain-shadowed-e872575036
  cluster/cluster-domain-unshadowed: domain-shadowed-c5a803d82e domain-shadowed-e872575036 unshadow-limit-a14255106c
  cluster/cluster-domain-accepted: domain-shadowed-895f51b143 domain-shadowed-8f3db76d72
  cluster/api-server-waits-for-coredns: bootstrap-deadlock-0f069c182a
  cluster/oidc-issuer-is-a-service: needs-cluster-dns-f12602156f
  cluster/oidc-service-address-unknown: needs-cluster-dns-f12602156f
  cluster/occm-with-ip-auth-url: bootstrap-deadlock-619a8b1205
  cluster/another-cloud-controller: bootstrap-deadlock-e0a6248324
  cluster/cni-waits-for-coredns: bootstrap-deadlock-6aa698e3bf
  cluster/host-has-only-cluster-dns: bootstrap-deadlock-2fdfabea96 forward-loop-fcbd1f1c11
  cluster/k3s-would-use-a-public-resolver: resolv-conf-unusable-1dc3df70be
  combinations/auth-url-is-an-address-in-the-inventory: bootstrap-deadlock-619a8b1205
  combinations/auth-url-is-a-service-and-no-manifest-is-given: needs-cluster-dns-806f3eeac2
  combinations/kubespray-cannot-give-occm-an-alias: change-blocked-ea26a52ee7 needs-cluster-dns-a0a2d33c33
  combinations/operator-that-installs-the-cni: bootstrap-deadlock-b529aae450
  combinations/api-endpoint-in-a-mounted-kubeconfig: bootstrap-deadlock-8475f6eb5f
  combinations/api-endpoint-in-a-static-pods-kubeconfig: bootstrap-deadlock-6caa38ad30
  combinations/cni-dials-the-kubernetes-service-by-name: needs-cluster-dns-b61117c4fe
  combinations/registry-in-the-inventory-is-a-service: bootstrap-deadlock-d22d99ebc3
  combinations/api-endpoint-in-the-inventory-is-a-service: bootstrap-deadlock-9d48162c12
  combinations/issuer-in-an-authentication-file: needs-cluster-dns-a2934286a0
  combinations/admission-webhook-url-is-a-service: needs-cluster-dns-2e59b1aeda
  combinations/issuer-in-the-inventory-under-kubeadm: needs-cluster-dns-b9e2be14f4
  combinations/operator-pinned-the-corefile: upstream-drift-9f230eac8a
  combinations/only-the-pod-subnet-tells-the-family: no-upstream-cffa03e28e upstream-unreachable-f0e9c4d24e
  combinations/unsafe-upstream-that-reaches-no-corefile:
    forward-loop-2b95caebaa setting-ignored-ee5918da9e upstream-drift-0b77a1c59d
  combinations/installer-contradicts-the-node: invalid-input-84aaac6e93
  combinations/resolver-listens-on-a-bridge: forward-loop-d0f1ed94ab
  combinations/forward-names-a-file-of-the-host: upstream-unreachable-71521bebf8
  combinations/sixteen-upstreams: upstream-drift-57394c85ad
  combinations/import-of-an-unknown-file: not-inspected-3521495ec7
  combinations/loop-in-an-imported-file: forward-loop-5b6b407ff0
  combinations/node-cache-has-no-way-to-coredns: forward-loop-71b2fa67c4
  combinations/node-cache-sends-the-cluster-zone-to-itself: forward-loop-7d57d09589
  combinations/coredns-pod-has-an-unusable-dns-config: upstream-unreachable-e9c0ff8dea
  combinations/two-search-lines: search-list-c9de845703
  combinations/misspelt-kubelet-key: forward-loop-29add8dea4 setting-ignored-2d0744d34c
  combinations/kubelets-file-is-in-run: not-inspected-51b73c814b
  combinations/rewritten-names-stay-in-the-cluster: forward-loop-c0f19e524e
  combinations/inventory-names-our-file: resolv-conf-unusable-dd0ababd9f
  combinations/misspelt-kubelet-key-in-the-inventory: setting-ignored-4faeaadb72
  combinations/k3s-takes-the-operators-upstreams-from-our-file:
    resolv-conf-unusable-1dc3df70be setting-ignored-ee5918da9e upstream-drift-2d2fbe5508
  combinations/air-gapped-corefile-forwards-outside: upstream-unreachable-96414a1512
  combinations/nodes-ask-coredns-through-a-load-balancer: forward-loop-7940c2c06c
  combinations/rke2-cache-does-not-hide-the-cluster-dns: forward-loop-9ca2a56107
  combinations/cloud-controller-has-no-resolver: bootstrap-deadlock-89511d4537
  combinations/byte-order-mark-hides-the-only-server:
    nameserver-limit-a2a20c364d no-upstream-7191a13f52 resolv-conf-unusable-85113e445e
  combinations/logins-and-tokens-are-no-host-names: bootstrap-deadlock-c90391d220
  combinations/only-its-command-tells-a-cloud-controller: bootstrap-deadlock-dbf3afcda4
  combinations/host-asks-a-cache-with-placeholders: forward-loop-e207f8f060
  combinations/cache-address-stands-only-in-its-flags: forward-loop-e207f8f060
  combinations/cache-forwards-to-an-empty-loopback: upstream-unreachable-c565684a8c
  combinations/api-server-needs-two-names: bootstrap-deadlock-831399c8e9
  combinations/kind-in-lower-case: forward-loop-5ff5fe6b03
  core/occm-waits-for-coredns: bootstrap-deadlock-5e358138b6
  core/mixed-distributions: resolv-conf-unusable-b47f4ed530
  core/mixed-distributions-before-init: resolv-conf-unusable-a239c6306f
  core/kubespray-defaults: forward-loop-c791ebd9f2
  core/forward-to-own-service: forward-loop-c791ebd9f2 forward-loop-daec7e9a17
  corefiles/reverse-zone-falls-through: forward-loop-728a00d639
  corefiles/one-host-entry-leaves-the-rest-of-the-zone-looping: forward-loop-4d0835385e
  corefiles/forward-in-a-snippet: forward-loop-02ca1e11c2
  corefiles/second-port-leads-back: forward-loop-4552cefb49
  corefiles/sites-differ-so-the-forward-reads-each-file: forward-loop-5ff5fe6b03 upstream-unreachable-df151493c7
  corefiles/two-node-resolvers-ask-each-other: forward-loop-ae6e49fb2b
  corefiles/zone-goes-to-an-unknown-service: upstream-unreachable-e4ad2aad74
  corefiles/coredns-pod-on-cluster-dns: forward-loop-5198ea1580
  corefiles/pinned-forward-follows-the-resolver: upstream-drift-bcde1efd00
  corefiles/edited-pin-is-the-operators: upstream-drift-248018e6c5
  corefiles/inventory-adds-a-zone: forward-loop-0dc7ae61bd split-dns-9080204f25
  corefiles/inventory-names-loopback: forward-loop-7eafa973ef upstream-drift-863ba845fc
  corefiles/air-gap-with-a-node-cache: resolv-conf-unusable-85113e445e
  corefiles/helm-owns-the-live-corefile: change-blocked-034fb83a29 forward-loop-f704bb4348
  corefiles/helms-corefile-is-patched-when-asked: forward-loop-f704bb4348
  corefiles/limit-keeps-a-real-corefile: change-blocked-f253476a52 forward-loop-f704bb4348 not-inspected-64850eff3a
  corefiles/unshadow-keeps-the-main-block:
    domain-shadowed-9340fb6e25 unshadow-limit-177c05bfd8 unshadow-limit-6d41174c77
  input/resolv-conf-from-windows: forward-loop-0dc7ae61bd
  input/template-marks-in-a-host-file: forward-loop-0dc7ae61bd upstream-unreachable-910ed39bea
  input/upstreams-as-one-string: forward-loop-0dc7ae61bd
  input/booleans-as-strings: forward-loop-791592b142
  input/mistyped-address: invalid-input-d7348abb98
  input/corefile-with-an-open-brace: invalid-input-7dd2afe72a
  input/broken-kubelet-config: invalid-input-40ee917f93
  input/resolv-conf-links-to-itself: resolv-conf-unusable-b95527756c
  input/kubectl-list-saved-by-powershell: forward-loop-5ff5fe6b03
  input/helm-output-with-empty-documents: bootstrap-deadlock-5e358138b6
  installers/our-file-follows-the-resolver: upstream-drift-57c9064d10
  installers/our-file-has-no-room-for-a-fourth-upstream:
    forward-loop-0dc7ae61bd nameserver-limit-5ef12a2fbd nameserver-limit-c3d0a97acb
  installers/our-file-keeps-a-search-domain-that-captures-names:
    forward-loop-0dc7ae61bd search-list-38f7c76da0 search-list-8948b93abe
  installers/our-file-follows-the-search-list-too: upstream-drift-57c9064d10
  installers/our-file-was-given-a-second-search-line: search-list-cb491340e5
  installers/our-file-was-deleted: resolv-conf-unusable-89d9458078
  installers/our-file-is-no-evidence: no-upstream-00e8f607de upstream-drift-f9ec0f2f05
  installers/chain-of-two-local-resolvers: forward-loop-0dc7ae61bd
  installers/upstream-on-another-port: forward-loop-0dc7ae61bd no-upstream-72de48cf31
  installers/loopback-in-fourth-place: nameserver-limit-41568081d8
  installers/only-the-fourth-server-is-real:
    forward-loop-0dc7ae61bd forward-loop-20eae4cc34 forward-loop-6e6b43765e nameserver-limit-cf63fc8b2e
  installers/nameserver-line-without-a-value: resolv-conf-unusable-b84ff77f91
  installers/ipv6-only-kubespray: forward-loop-a0ec545661
  installers/search-list-limits: search-list-6e32a26a04 search-list-7371390e0e search-list-8948b93abe
  installers/accepted-on-one-host: forward-loop-c7354468d6 forward-loop-e5f2effc52
  installers/excluded-host-blocks-nothing: forward-loop-e5f2effc52 not-inspected-b18fae59c6
  installers/misspelt-code: invalid-input-d5a9cdb602
  installers/joining-node-follows-the-others: resolv-conf-unusable-a8904e5956
  installers/upgrade-would-undo-a-hand-edit: resolv-conf-unusable-1dd5a2fd15
  installers/kubeadm-configuration-before-init: needs-cluster-dns-e6ded7a1d6
  installers/webhook-is-a-service: needs-cluster-dns-be3e0611b9
  installers/an-initialised-node-hides-the-deadlock: bootstrap-deadlock-55d20f2869
  installers/a-cordoned-node-does-not-hide-the-deadlock: bootstrap-deadlock-5e358138b6
  installers/a-reserved-node-does-not-hide-the-deadlock: bootstrap-deadlock-5e358138b6
  installers/a-reserved-node-that-takes-coredns-hides-the-deadlock: bootstrap-deadlock-55d20f2869
  installers/a-dead-node-does-not-hide-the-deadlock-whatever-coredns-tolerates: bootstrap-deadlock-5e358138b6
  installers/a-node-for-critical-addons-hides-the-deadlock: bootstrap-deadlock-55d20f2869
  installers/kubesprays-coredns-cannot-use-a-node-for-critical-addons: bootstrap-deadlock-5e358138b6
  installers/an-initialised-control-plane-hides-the-deadlock: bootstrap-deadlock-55d20f2869
  installers/keystone-in-the-hosts-file: bootstrap-deadlock-0b4a815ed6
  installers/rke2-drop-in-and-kubelet-arg: forward-loop-3c7af31a4e
  installers/k3s-rejects-a-link-local-cloud-resolver: resolv-conf-unusable-1dc3df70be
  installers/k3s-unshadows-through-coredns-custom: domain-shadowed-aa8da6a593 unshadow-limit-6d0441e28d
  installers/rke2-keeps-the-operators-values: resolv-conf-unusable-e5a2d165fd
  installers/kubespray-behind-network-managers-dnsmasq: bootstrap-deadlock-8806b97734 forward-loop-8b0a8b30ef
  installers/kubespray-drops-the-hosts-servers: bootstrap-deadlock-8806b97734 resolv-conf-unusable-8e2a348477
  installers/kubespray-operator-names-the-stub: forward-loop-d8196155d4 upstream-unreachable-99a99799c3
  installers/kubespray-ignores-the-file-on-ubuntu: setting-ignored-e5237ca21b
  installers/kubespray-dual-coredns: forward-loop-1746785034 forward-loop-791592b142
  installers/kubespray-kube-router: bootstrap-deadlock-caf19aed30
  installers/kubespray-air-gap: forward-loop-62dd05ee00
  installers/kubespray-unshadow: domain-shadowed-68ee135df1 forward-loop-62dd05ee00
  installers/kubespray-deployed-on-two-sites:
    forward-loop-62dd05ee00 forward-loop-6c1d959a0a forward-loop-912849457e forward-loop-c1662e97bc
  installers/kubespray-exported-pin-has-drifted: upstream-drift-61ed7cf5cd
  installers/k3s-air-gap: resolv-conf-unusable-1dc3df70be
  installers/unknown-daemon-on-the-nodes-address: not-inspected-aedaf2a982
  installers/kubespray-nameservers-join-the-upstreams: forward-loop-62dd05ee00
  installers/kubespray-nameservers-replace-the-upstreams: forward-loop-62dd05ee00
  installers/kubespray-searchdomains-reach-our-file: forward-loop-62dd05ee00
  installers/kubespray-one-workers-upstreams-are-not-replaced:
    forward-loop-62dd05ee00 setting-ignored-5d93a7bee0 upstream-drift-e6778a2807
  installers/kubespray-supersedes-the-lease-behind-resolved:
    bootstrap-deadlock-8806b97734 forward-loop-912849457e forward-loop-dfd11143b5
  installers/kubespray-fresh-nodes-and-a-given-occm: bootstrap-deadlock-5e358138b6
  kubespray/node-cache-address-lands-in-host-file: forward-loop-62dd05ee00
  kubespray/upstreams-already-named: upstream-drift-c0a7e8d439
  kubespray/resolved-on-debian: forward-loop-b13441e957
  kubespray/ubuntu-without-resolved: resolv-conf-unusable-1c2e014a09
  kubespray/sites-differ: forward-loop-62dd05ee00 forward-loop-912849457e
  kubespray/deployed-and-waiting-for-a-reboot: forward-loop-912849457e forward-loop-c1662e97bc
  kubespray/left-over-from-a-reset: forward-loop-62dd05ee00
  kubespray/operator-names-the-cluster-as-upstream: forward-loop-6ef939ef43 upstream-drift-c6f9fca62c
  kubespray/operator-sets-the-occm-policy: bootstrap-deadlock-b11f441d6c
  kubespray/limit-leaves-a-node-out: forward-loop-62dd05ee00 not-inspected-64850eff3a
  nodes/resolved-stub: forward-loop-e5f2effc52
  nodes/network-manager-dnsmasq: forward-loop-0dc7ae61bd
  nodes/dnsmasq: forward-loop-0dc7ae61bd
  nodes/resolvconf-unbound: forward-loop-0dc7ae61bd
  nodes/openresolv-unbound: forward-loop-0dc7ae61bd
  nodes/loopback-among-real-servers: forward-loop-0dc7ae61bd
  nodes/cluster-dns-in-host-file: forward-loop-fcbd1f1c11
  nodes/resolved-switched-off: resolv-conf-unusable-b47f4ed530
  nodes/empty-string: forward-loop-93d0b926a7 resolv-conf-unusable-46a0df8918
  nodes/flag-beats-config: forward-loop-e6cd9d1b95
  nodes/router-link-local: upstream-unreachable-60604f6581
  nodes/ipv6-upstream-ipv4-cluster: no-upstream-442174481f upstream-unreachable-33b3329fde
  nodes/upstream-inside-pod-subnet: no-upstream-e16cda3da0 upstream-unreachable-21f7f80446
  nodes/four-servers: nameserver-limit-cf63fc8b2e
  nodes/no-resolv-conf: no-upstream-71db40bbcd resolv-conf-unusable-e8dffd9f82
  nodes/resolved-without-servers: forward-loop-e5f2effc52 no-upstream-2118b4e3c6 resolv-conf-unusable-1129186e65
  nodes/recursive-resolver: forward-loop-0dc7ae61bd no-upstream-00e8f607de
  nodes/recursive-resolver-upstream-given: forward-loop-0dc7ae61bd
  nodes/two-sites: forward-loop-0dc7ae61bd forward-loop-e5f2effc52
  wire/a-zone-above-the-cluster-domain: domain-diverted-705dbed176
  wire/kubespray-would-render-a-zone-above-the-cluster-domain: domain-diverted-0692e4b775
  wire/only-the-kubelets-old-file-names-an-upstream: forward-loop-3211a5e020
