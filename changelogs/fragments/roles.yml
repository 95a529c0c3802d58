---
minor_changes:
  - The role ``plan`` leaves the verdict and each host's own plan in the variable ``noloop_result``.
  - The manual shows each role in a playbook of your own.
