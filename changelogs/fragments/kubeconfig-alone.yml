---
minor_changes:
  - With ``noloop_kubeconfig`` and no inventory, ``cluster``, ``verify`` and ``rollback`` work on the cluster's objects,
    and say what could not be verified without a node.
  - The playbooks keep a configured strategy that holds hosts in step, such as Mitogen's ``mitogen_linear``.
  - A check run on running machines takes far fewer tasks, and ends with the command that applies exactly its plan.
    ``verify`` and ``rollback`` end with their result too.
  - There are examples of a pull-request gate and of a nightly job for ansible-runner or AWX.
bugfixes:
  - Switching the current context of ``noloop_kubeconfig`` during a run no longer moves it to another cluster.
