---
breaking_changes:
  - >-
    A network policy, DNS redirect, mesh, mutating policy or VPN daemon that can touch DNS and is not evaluated makes the
    verdict ``incomplete``, and is ``not-judged`` in ``coverage``. If a gate has ``noloop_fail_on=incomplete``, apply
    ``deploy/audit-role.yaml`` again, so that a live audit may list those kinds, and add the findings that you have
    checked to ``noloop_accept``.
minor_changes:
  - The summary says what was checked, and says so if that includes no node or no Corefile.
  - A release of the CoreDNS chart with no ``image.tag`` is checked against the chart's own CoreDNS version.
bugfixes:
  - >-
    The fix for the node-local-dns chart keeps ``health`` and every other line of the chart's Corefile. A declared zone
    goes into ``extraServerBlocks``.
  - >-
    No fix sets a value that the release's chart version lacks, and such a value no longer counts as set. The plan says
    to upgrade the chart where that is the only way.
  - >-
    Flux's inline values beat a ``targetPath``, and ``chartRef`` may name another namespace. Argo CD's OCI sources are
    recognised, and an empty ``valuesObject`` discards ``values``.
  - >-
    Cluster API patches leave no empty field in v1beta2. ``dnsNameservers`` is patched only where the provider allows it
    or nothing else helps.
  - A manifest that holds only a part of a workload, such as its ``replicas``, no longer gives a false error.
  - >-
    An assumed Corefile no longer gives ``corefile-broken``. A zone with ``cache: 0`` is written without a cache, and a
    zone that CoreDNS would refuse is ``change-blocked``.
