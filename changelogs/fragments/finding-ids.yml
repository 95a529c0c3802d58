---
breaking_changes:
  - >-
    Every finding's ``id`` changes once. It is now a digest of the finding's code and subject alone, so a comment in a
    Corefile, a reworded message, another severity or an acceptance no longer changes it. To upgrade, run
    ``noloop.dns.audit``, and replace each id in ``noloop_accept`` and ``noloop_repair`` with the one in the new report.
    Until then an old id accepts nothing, and ``noloop_accept`` draws a ``setting-ignored`` warning for it. Entries that
    name a code, a subject or hosts need no change. Code scanning closes each alert once, and opens it under its new id.
minor_changes:
  - >-
    A finding that is accepted on some hosts only, or is an error on some and a warning on others, is listed once for
    each, under the same ``id``.
  - >-
    The reports say "fix" and "check" where they said "cure" and "judge". The keys and states in ``report.json`` are the
    same. A finding's ``summary`` no longer ends in "For example, on HOST:", since that host is now in ``example_host``.
  - Each of ``plan.steps`` has an ``action``, which names the step without wording. A reworded step keeps the plan's id.
