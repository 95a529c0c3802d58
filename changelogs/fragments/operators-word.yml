---
breaking_changes:
  - >-
    A ``noloop_`` setting other than ``noloop_root`` and ``noloop_drop_search`` now holds for the whole run, in whichever
    group's or host's variables it stands, and a run is refused if two nodes have different values. Set each in one
    place. If ``noloop_accept`` stands on a worker and is meant for that worker alone, give its entries ``hosts``.
  - >-
    Every ``plan.id`` changes, since it now covers the cluster's identity and all that Kubespray will render. Audit and
    review again before you use ``noloop_approved``. Finish an interrupted approved run before you upgrade, or approve
    the rest of it anew.
  - >-
    An output folder without ``.noloop-outputs`` is no longer adopted by the age of its files, and the run stops at the
    first file in its way. Move such a folder aside once, or delete the old outputs in it. If you commit the folder,
    commit ``.noloop-outputs`` with it.
  - >-
    An empty ``noloop_kube_context`` is an error. Unset it to use the current context.
minor_changes:
  - >-
    Reports name the cluster, and the commands that a run prints name the context that it used.
  - >-
    ``plugins/plugin_utils/api.py`` offers ``audit`` and ``explain`` to Python programs, without Ansible.
bugfixes:
  - >-
    ``--limit`` no longer drops an approval, an acceptance or a fact about the cluster that is set for the control
    plane. The repair and the rollback obey the same ``noloop_exclude``, and both refuse an unknown host in it.
  - >-
    A setting that is given to a later role of a play is no longer ignored.
  - >-
    A reviewed report whose plan was edited is refused, and so is a plan that was reviewed for another cluster.
  - >-
    An empty ``subject``, ``id`` or ``code`` in ``noloop_accept`` or ``noloop_repair`` is an error. It used to fit every finding.
  - >-
    A setting with a misspelt prefix, such as ``no_loop_approved``, is an error.
  - >-
    A pattern in ``noloop_manifests_exclude`` no longer matches folders above the input, and an audit that reads no node,
    cluster or object fails.
