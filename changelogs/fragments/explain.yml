---
minor_changes:
  - The playbook and role ``explain`` tell where ``noloop_name`` goes from ``noloop_from``, hop by hop, now and under the
    plan. With ``noloop_probe`` they set the real answer beside the predicted one.
  - The verification looks up each name in ``noloop_expect`` as its asker would. One that failed before a change
    doesn't undo it.
