---
major_changes:
  - The command ``noloop`` (also ``kubectl noloop``) runs ``audit``, ``explain`` and ``diff`` without Ansible. Install
    it with ``pipx``. The same package holds the collection, and there is a pre-commit hook.
  - The playbook ``noloop.dns.diff`` lists the names whose route changes between two sets of manifests, or between
    manifests and the live cluster, with the findings that are new and those that are gone.
minor_changes:
  - An audit ends with its verdict and the cause. A failure of the whole cluster is reported on ``localhost``, not on
    the first node, unless ``--limit`` is given.
  - "``explain`` takes ``noloop_type``, and ``NAMESPACE/`` as a client for any pod in that namespace."
  - The pull-request example uses the command. It exits with 1 on an error, and takes the base branch's folder too.
bugfixes:
  - The audit, the plan and ``explain`` no longer disagree, since all follow queries with the same code. For example, a
    cloud controller on the node's DNS deadlocks if the node's resolver sends Keystone's zone to cluster DNS. That was
    called ``clean``, and even planned as a fix.
  - Advice that names an edit is tried on a copy of the cluster first, and left out if it would make a new error.
  - With no nodes, a Corefile is held to the same rules as with nodes.
  - A node whose local resolver can't be read is ``not-inspected``. It was called ``clean``.
