with-the-plan: "{fix} That edit alone would leave {code}, so run noloop.dns.cluster, whose plan fixes both."
no-effect: >-
  The usual edit for this was tried on a copy of the cluster, and the fault stayed. Fix the other findings, or follow the
  query with noloop.dns.explain.
new-fault: >-
  The usual edit for this was tried on a copy of the cluster, and it would lead to {code}, which must be fixed with it:
  {summary}
