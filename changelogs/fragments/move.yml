---
minor_changes:
  - >-
    Before pods move to newly declared resolvers, those are asked for the names in ``noloop_expect``, and the move is
    refused if they fail. ``noloop_probe=false`` asks none. The Corefiles then change before any kubelet.
  - >-
    A repair takes less than half the CPU time for each host, and an audit less too. The steps on nodes no longer load
    Ansible's module library, so they write no "Invoked with" line to the node's log.
  - An only CoreDNS pod that has no room for a second one beside it reloads a new Corefile, instead of failing the run.
bugfixes:
  - >-
    A change that rolls out a DNS workload waits while a new pod could start on a node whose ``resolvConf`` file was not
    checked.
  - >-
    A run without ``upstream_dns_servers`` no longer puts a node's own servers back into a ``noloop-resolv.conf`` that
    this release wrote from the variable. An empty list does.
