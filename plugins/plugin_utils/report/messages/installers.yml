---
# What holds for any installer, and for Cluster API.
file-fix: "Give the kubelet a resolvConf file that holds only real upstreams. noloop.dns.cluster does that."
diverted-fix: "Add {domain} to the zones of the block that has the kubernetes plugin. noloop.dns.cluster plans that."
bypass-fix: "Give the Corefile in {corefile} a block for each that forwards to {address}."
resolv-conf-unused: "{name} has no effect under {installer}."
resolv-conf-unused-fix: "Remove it: the plan picks the file."

cluster-api-file-fix: >-
  A file on a Machine is lost when the Machine is replaced, so correct the objects that make the pool. Where the fix is
  known, changes/ has
  it. That rolls the machines, and a worker template needs a new name.
cluster-api-host-fix: " Under Cluster API, correct the subnet's dnsNameservers."
no-name-servers: >-
  {subnet} has no dnsNameservers. Unless Neutron hands out a resolver by default, its machines get none, and can't
  pull an image or find Keystone.
no-name-servers-fix: "Name the site's resolvers in dnsNameservers. Before the provider's v0.12.6, that can't be done later."
unused-templates: "Nothing that was given uses {templates}, so that is not checked."
unused-templates-fix: "Add the MachineDeployment that uses it, or delete it."
class-patches: "The patches of {owner} are not applied, and these may bear on DNS: {names}."
class-patches-fix: "Give the objects that the class makes for a cluster."
pool-files: >-
  {owner} ships {files}, whose content is broken, or comes from a Secret, a command or the image. It is not checked.
pool-files-fix: "Give the whole text in `content`, or audit a machine."
pool-names-host-file: "{owner} gives the kubelet {file}. If the image runs systemd-resolved, CoreDNS then loops."
pool-names-host-file-fix: "Take that setting out, so that kubeadm picks the file that suits the image."
pool-ships-host-file: "{owner} ships {file}, and the image decides whether kubeadm picks it. It is not checked."
pool-ships-host-file-fix: "Name the kubelet's resolvConf file with resolv-conf in kubeletExtraArgs."
several-clusters: >-
  The objects describe several clusters: {clusters:10}. Each pool is checked, but their add-ons count as one
  cluster's, their networks only if they agree, and no API server is checked.
several-clusters-fix: "Audit each on its own: name its files, or leave the others out with noloop_manifests_exclude."
