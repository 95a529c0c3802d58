---
# A DNS pod that keeps an old copy of resolv.conf.
summary: >-
  A running pod of {server} forwards to {old}, from an old copy of the kubelet's resolvConf file. A new pod would get
  {new}.
fix: "Recreate the pod once the file is safe. noloop.dns.cluster does that, while enough pods stay ready."
nothing: "nothing"
