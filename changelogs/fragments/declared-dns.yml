---
minor_changes:
  - An entry of ``noloop_expect`` takes ``via`` and ``address``. A plan that breaks one is refused.
  - An entry of ``noloop_accept`` takes ``until``, the last day on which it counts.
