---
bugfixes:
  - RKE2 and k3s - a list on the command line adds to that of ``config.yaml``, and no longer hides its loops and names.
  - RKE2 and k3s - the release decides whether a kubelet's configuration file and 169.254.169.254 count. It is also taken from the Node.
  - RKE2 and k3s - a file in ``server/manifests`` owns its objects, and what the next start puts back is predicted.
  - RKE2 - CoreDNS's ``values``, ``valuesSecrets`` and tolerations are read, and its only pod is replaced despite its anti-affinity.
  - OCCM - the audit says that pinning Keystone alone is no cure. While no Node is initialised, that is an error and is cured.
  - Kubespray - the load balancer's name is no longer assumed to be in ``/etc/hosts``, where releases from 2.29 don't put it.
  - Kubespray - a forward that was pinned by hand keeps its order and policy, and one that can't be kept is reported.
minor_changes:
  - Kubespray - the secondary node cache is judged and cured, and ``coredns_version`` and ``nodelocaldns_version`` are heeded.
