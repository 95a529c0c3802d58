---
minor_changes:
  - The new finding ``cloud-controller-idle`` shows a cloud controller that is ready but initialises no Node, after a
    failed look-up at its start. ``noloop.dns.cluster`` recreates its pod.
