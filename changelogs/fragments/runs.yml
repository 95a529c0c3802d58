---
minor_changes:
  - An unknown ``noloop_`` variable draws a warning.
  - "``noloop.dns.cluster`` ends with the errors that still hold, and the command that cures them."
bugfixes:
  - A variable that asks for a dry run, such as ``noloop_dry_run``, is refused, and no longer ignored. Use ``--check``.
  - Verification no longer passes when a query can't be sent, or when no other resolver confirms that an outside name
    never resolved.
  - A failed repair or verification no longer leaves the verdict ``clean`` in the reports and the statistic.
  - The roles ``plan`` and ``verify`` see what has changed since the play's first survey.
  - A later play keeps the time of an API server's restart, and the hosts that were applied.
  - A play with ``serial``, or with the strategy ``free`` or ``host_pinned``, is refused before any write.
    ``detect`` runs in any play, and ``plan`` and ``verify`` run under ``serial``.
  - Hosts with a space, a colon or another pattern character in their names are repaired, and can be excluded.
  - Under ``--limit``, ``cp10`` in ``noloop_exclude`` no longer hides ``cp1``.
