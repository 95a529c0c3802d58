---
security_fixes:
  - A Corefile's credentials no longer reach the reports, and every other output is created with mode 0600.
bugfixes:
  - A file in ``noloop_output_dir`` that we didn't write, or that was edited since, is never replaced or removed.
    If it is in the way of an output, the run fails and names it.
  - No cure names a server key twice. RKE2's air-gap cure did, and CoreDNS could not start.
  - Under k3s, the air-gap cure keeps node names and the operator's rewrites. The next run replaces the older cure.
  - Under k3s, our keys in ``coredns-custom`` follow a changed setting, and go when no setting asks for them.
  - An external zone that is no domain or subnet, or that is the cluster's own, is refused.
