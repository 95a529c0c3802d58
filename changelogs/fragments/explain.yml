---
minor_changes:
  - The playbook and role ``explain`` tell where ``noloop_name`` goes from ``noloop_from``, hop by hop, now and under the
    plan. With ``noloop_probe`` they set the real answer beside the predicted one.
