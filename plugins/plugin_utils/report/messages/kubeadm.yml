---
alias-at-risk: >-
  {pod} finds {names} only by the hostAliases in its manifest. A kubeadm upgrade without --patches writes that manifest
  anew without them, and kubeadm has no setting that remembers a patch.
alias-at-risk-fix: >-
  Keep the aliases in a patch in {folder}, where noloop.dns.cluster puts those that it adds, and give --patches {folder}
  to every kubeadm upgrade. To be safe from a plain upgrade, put {names} in /etc/hosts on each control plane node.

# Who sets a value
cluster-configuration: "kubeadm's ClusterConfiguration"
detected: "kubeadm, from the node's own resolver"
detected-on: "kubeadm, which gives all nodes the file that suits {node}"
extra-args: "kubeletExtraArgs in kubeadm's configuration"
shared-like: "kubeadm's shared configuration, taken to be that of {node}"
