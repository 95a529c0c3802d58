"""Whether a boot starts the daemon that writes a resolv.conf under /run."""

import pytest

from plugins.module_utils.node.boot import writers_not_started
from plugins.module_utils.node.reader import NodeReader

UNIT = "/usr/lib/systemd/system/systemd-resolved.service"
INSTALLED = {UNIT: "[Service]\n", "/run/systemd/system/session.scope": ""}


@pytest.mark.parametrize(
    ("files", "is_live", "state"),
    [
        (INSTALLED, True, "disabled"),
        (INSTALLED, False, None),
        ({UNIT: "[Service]\n"}, True, None),
        ({"/run/systemd/system/session.scope": ""}, True, None),
        ({**INSTALLED, "/etc/systemd/system/sysinit.target.wants/systemd-resolved.service": f"-> {UNIT}"}, True, None),
        ({**INSTALLED, "/etc/systemd/system/systemd-resolved.service": "-> /dev/null"}, True, "masked"),
    ],
    ids=["no link", "a part of a node", "no systemd", "not installed", "enabled", "masked"],
)
def test_the_state_of_systemd_resolved(make_root, files, is_live, state):
    root = make_root(files)
    root.live = is_live
    assert writers_not_started(NodeReader(root)).get("systemd-resolved") == state
