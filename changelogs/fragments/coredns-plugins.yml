---
bugfixes:
  - >-
    The target of a CNAME that a node's unbound looks up is traced past unbound's local zones, which apply only to a
    client's own question.
  - >-
    A placeholder in the zones of ``kubernetes``, ``k8s_external`` or ``template`` no longer makes the end unknown for
    a name that an earlier plugin answers.
  - >-
    A ``forward`` for a subnet that spans several reverse zones counts for the first of them only, as in CoreDNS.
