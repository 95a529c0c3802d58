---
minor_changes:
  - A file that a sosreport doesn't hold is ``not-inspected``, and no longer an error. Its output of ``resolvectl``,
    ``nmcli``, ``systemctl`` and ``ps`` is read.
