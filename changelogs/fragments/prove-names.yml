---
major_changes:
  - An audit now follows queries through every server, instead of searching for known faults. The new errors
    ``corefile-broken``, ``cluster-dns-mismatch`` and ``name-unresolved`` may fail an audit that passed.
minor_changes:
  - "``noloop_expect`` names what must resolve, and for whom."
  - "``noloop_accept`` takes a finding's id or subject, and warns of an entry that fits nothing."
  - "``noloop_repair`` cures warnings on request, and ``noloop_drop_search`` keeps search domains out of pods."
  - Warnings for Corefile lines without effect, for search domains with a known wildcard, and for a site's resolver
    beside a public one.
  - "``noloop_manifests`` or ``noloop_kubeconfig`` is enough for an audit, with no inventory."
bugfixes:
  - A Corefile on which CoreDNS can't start is ``corefile-broken``, no longer ``invalid-input``. Blocks with a ``view``
    or with different schemes may share a zone and port.
  - A node's resolver with many zones of its own gives one ``split-dns`` warning.
