---
major_changes:
  - >-
    A repository is now checked as it deploys. Overlays are built with Kustomize, with the patches and variables of Flux
    and Argo CD, charts that are at hand are rendered with Helm, and each cluster is checked separately. The new
    settings are ``noloop_cluster``, ``noloop_charts``, ``noloop_download`` and ``noloop_render_seconds``.
minor_changes:
  - A finding points at the line to edit, in a patch, a values file or a variable's definition. One on a node has its file's line.
  - A repository that holds nothing about DNS gets a warning that says so.
breaking_changes:
  - >-
    An audit now fails if a change to a DNS object can't be applied, where it used to warn. Install ``kustomize`` or
    ``kubectl``, and ``helm``, wherever a repository with overlays or charts is audited.
  - >-
    For a repository with several clusters, the planned files go to ``clusters/NAME/`` in the output folder. Set
    ``noloop_cluster`` to get one cluster's in their usual place.
bugfixes:
  - Accepted findings are left out of ``report.sarif``, since GitHub kept their alerts open. Each result has a line.
