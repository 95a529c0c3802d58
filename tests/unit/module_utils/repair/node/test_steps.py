"""A node's steps under noloop_root. tests/live has them on running hosts."""

import json
import os
import shutil
from pathlib import Path

import pytest

from plugins.module_utils.paths import OWN_RESOLV_CONF, STATE_DIR, UNFINISHED_MARK
from plugins.module_utils.repair.node import steps
from plugins.module_utils.repair.node.journal import JOURNAL

CONFIG = "/var/lib/kubelet/config.yaml"
ORIGINAL = "kind: KubeletConfiguration\nresolvConf: /etc/resolv.conf # stock\n"
EDITS = [
    {"op": "write", "path": OWN_RESOLV_CONF, "content": "nameserver 192.0.2.53\n"},
    {"op": "yaml", "path": CONFIG, "keys": ["resolvConf"], "value": OWN_RESOLV_CONF},
]


def take(root, step="write", edits=(), undo="", pods=(), **terms):
    wanted = {"edits": list(edits), "static_pod_edits": list(pods), "service": "kubelet", "restart": True}
    terms = {"undo": undo, "keep_edits": False, "cured": ["a loop"], "broken_before": False, "timeout": 60, **terms}
    terms = {"run": 1000, "reroutes": [], **terms}
    return steps.run(step, {"root": str(root), "terms": terms, "wanted": wanted})


def at(root, path):
    return Path(f"{root}{path}")


def tree(root):
    return {str(path.relative_to(root)): path.is_file() and path.read_text() for path in root.rglob("*")}


@pytest.fixture
def root(tmp_path):
    at(tmp_path, CONFIG).parent.mkdir(parents=True)
    at(tmp_path, CONFIG).write_text(ORIGINAL)
    return tmp_path


def test_a_folder_gets_its_files_and_no_pending_restart(root):
    at(root, CONFIG).chmod(0o604)
    umask = os.umask(0o077)
    try:
        assert take(root, edits=EDITS) == {}
    finally:
        os.umask(umask)
    modes = {path: at(root, path).stat().st_mode & 0o777 for path in (CONFIG, OWN_RESOLV_CONF, STATE_DIR, JOURNAL)}
    assert modes == {CONFIG: 0o604, OWN_RESOLV_CONF: 0o644, STATE_DIR: 0o700, JOURNAL: 0o600}
    assert not at(root, UNFINISHED_MARK).exists()
    assert not take(root, "inspect")["restart"]


def test_inspecting_writes_nothing(root):
    before = tree(root)
    assert [file["path"] for file in take(root, "inspect", EDITS)["files"]] == [OWN_RESOLV_CONF, CONFIG]
    assert tree(root) == before


def test_a_link_stays_a_link_and_leads_nowhere_outside_the_root(root):
    at(root, CONFIG).rename(root / "real.yaml")
    at(root, CONFIG).symlink_to("/real.yaml")
    take(root, edits=EDITS)
    assert at(root, CONFIG).is_symlink() and OWN_RESOLV_CONF in (root / "real.yaml").read_text()


def test_a_rollback_goes_back_to_an_edit_made_between_two_repairs(root):
    take(root, edits=EDITS)
    theirs = ORIGINAL + "maxPods: 50\n"
    at(root, CONFIG).write_text(theirs)
    take(root, edits=EDITS)
    assert take(root, undo="all") == {}
    assert at(root, CONFIG).read_text() == theirs


def test_a_journal_of_format_1_rolls_back(root, tmp_path_factory):
    """The folder is as the first release left it, and must never be made anew."""
    repaired = tmp_path_factory.mktemp("format") / "root"
    shutil.copytree(Path(__file__).with_name("state_format_1"), repaired)
    assert take(repaired, undo="all") == {}
    assert tree(repaired) == tree(root)


def own_file(number):
    return [{**EDITS[0], "content": f"nameserver 192.0.2.{number}\n"}]


def test_a_run_on_top_of_format_1_is_undone_alone(root, tmp_path_factory):
    repaired = tmp_path_factory.mktemp("format") / "root"
    shutil.copytree(Path(__file__).with_name("state_format_1"), repaired)
    stored = at(repaired, OWN_RESOLV_CONF).read_text()
    take(repaired, edits=own_file(99), run=2000)
    assert take(repaired, undo="last", run=2000) == {}
    assert at(repaired, OWN_RESOLV_CONF).read_text() == stored
    assert take(repaired, "inspect")["last_run"]["several"]
    assert (take(repaired, undo="all"), tree(repaired)) == ({}, tree(root))


def test_old_runs_are_joined_and_still_roll_back(root):
    found = tree(root)
    for number in range(1, 26):
        take(root, edits=own_file(number), run=number)
    for number in range(25, 6, -1):
        assert take(root, "inspect")["last_run"] == {"began": number, "verified": True, "several": False}
        take(root, undo="last", run=number)
        assert at(root, OWN_RESOLV_CONF).read_text() == own_file(number - 1)[0]["content"]
    assert take(root, "inspect")["last_run"]["several"]
    assert (take(root, undo="all"), tree(root)) == ({}, found)


def test_unrelated_edits_between_and_after_runs_outlast_a_rollback(root):
    def append(text):
        at(root, CONFIG).write_bytes(at(root, CONFIG).read_bytes() + text)

    take(root, edits=EDITS, run=1)
    append(b"maxPods: 50\n")
    take(root, edits=[{**EDITS[1], "keys": ["clusterDomain"], "value": "k8s.test"}], run=2)
    append(b"# f\xfcr uns\n")
    assert take(root, undo="all") == {}
    assert at(root, CONFIG).read_bytes() == ORIGINAL.encode() + b"maxPods: 50\n# f\xfcr uns\n"
    assert not at(root, OWN_RESOLV_CONF).exists() and not at(root, STATE_DIR).exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [(json.dumps({"format": 3}), "has format 3"), ("{", "is damaged"), ('{"format": 1}', "is damaged")],
)
def test_a_journal_that_we_cannot_read_stops_the_run(root, text, cause):
    take(root, edits=EDITS)
    at(root, JOURNAL).write_text(text)
    before = tree(root)
    assert cause in take(root, undo="all")["stopped"]
    assert tree(root) == before


def test_a_damaged_backup_is_not_restored(root):
    take(root, edits=EDITS)
    for copy in at(root, f"{STATE_DIR}/copies").iterdir():
        copy.write_text("")
    assert "is missing or damaged" in take(root, undo="all")["stopped"]
    assert OWN_RESOLV_CONF in at(root, CONFIG).read_text()
