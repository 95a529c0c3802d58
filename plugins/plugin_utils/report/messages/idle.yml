---
# A cloud controller that runs without its node controller.
summary: >-
  The cloud controller {workload} is ready, but initialises no Node. Its pod {pod} could not look up {name} when it
  started, skipped its node controller, and will not try again.
fix: "Recreate the pod once {name} resolves. noloop.dns.cluster does that after its other changes."
