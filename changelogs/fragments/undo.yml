---
minor_changes:
  - >-
    ``noloop.dns.rollback`` takes ``noloop_undo=last``, which undoes only the latest run, on nodes and in the cluster.
    The undo command that a repair prints uses it. Runs of earlier releases can be undone only together.
  - A rollback shows the names that change their route.
  - >-
    A rollback keeps an edit that is apart from the repair's change, such as a comment or another zone in a Corefile,
    and no longer refuses because of it.
  - Journals are written in format 2, which earlier releases can't roll back. Format 1 is still read.
