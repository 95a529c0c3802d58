---
minor_changes:
  - A file that a sosreport doesn't hold is ``not-inspected``, and no longer an error. Its output of ``resolvectl``,
    ``nmcli``, ``systemctl`` and ``ps`` is read.
  - The zones in ``dns-delegate.d`` of systemd 258 are read.
bugfixes:
  - A link in the place of one of our files is refused. The file that it led to was overwritten.
  - Diffs hide the data of ``rewrite edns0``, and URLs with a path.
