---
major_changes:
  - >-
    Talos's machine configurations and patches in ``noloop_manifests`` are checked as nodes, also from talhelper, Omni
    and templates. A fix is written to ``changes/``.
minor_changes:
  - >-
    The new error ``port-conflict`` tells that a daemon or pod on a node has port 53, or a health or metrics port, that
    the node cache needs.
  - >-
    A cold start now has the ``/etc/hosts`` that cloud-init will write, and lacks the files under ``/run`` of a masked or
    disabled resolver.
  - >-
    ``split-dns`` also covers a zone that a node sends to only some of its servers. ``setting-ignored`` also names the
    upstreams and refusals of CoreDNS that the node cache bypasses.
  - >-
    The values of Azimuth's ``openstack-cluster`` chart are read in any release. A Cluster API subnet with no name
    servers is a warning. k3s is recognised by ``coredns-custom``, and k3s and RKE2 by their roles' version variables.
breaking_changes:
  - >-
    A name of one label, or under ``.localhost``, ``.invalid``, ``.svc`` or ``.local``, no longer counts as resolved
    merely because it leaves for an outside server. In ``noloop_expect``, write a name that relies on the site's search
    domain in full.
