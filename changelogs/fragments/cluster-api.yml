minor_changes:
  - Cluster API's objects are judged pool by pool, before any machine exists. The cure is a patch or Azimuth's values in ``changes/``.
  - With no inventory, the objects name the installer. The running settings of kubelets that no host stands for are judged, and their cure is advice.
