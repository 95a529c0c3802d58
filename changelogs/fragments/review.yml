---
minor_changes:
  - The report has ``plan.id``, a digest of all that the plan would write and restart. With ``noloop_approved``, any
    other plan is refused with ``plan-changed`` before the first write.
  - With ``noloop_fail_on``, an audit also fails if it is incomplete, or on a warning.
