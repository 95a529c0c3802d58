"""Nothing is damaged, and the way back is never lost: odd files, lost state, kills and rival runs in a folder."""

import contextlib
import itertools
import json
import os
import shutil
import socket
import stat
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from plugins.module_utils.node.root import Root
from plugins.module_utils.paths import DEBIAN_KUBELET_ENV, KUBEADM_PATCHES, OWN_RESOLV_CONF, STATE_DIR
from plugins.module_utils.repair import journal
from plugins.module_utils.repair.cluster.journal import ClusterJournal
from plugins.module_utils.repair.node.journal import COPIES, JOURNAL, UNFINISHED_MARK, digest
from plugins.module_utils.repair.protocol import Stop
from tests.unit.module_utils.repair.node.test_steps import CONFIG, at, take

POD = "/etc/kubernetes/manifests/kube-apiserver.yaml"
PATCH = f"{KUBEADM_PATCHES}/kube-apiserver-noloop+strategic.yaml"
ENV = "KUBELET_EXTRA_ARGS=--v=2\n"
OWN_FILE = {"op": "write", "path": OWN_RESOLV_CONF, "content": "nameserver 192.0.2.53\n"}
FLAG = {"op": "flag", "path": DEBIAN_KUBELET_ENV, "variable": "KUBELET_EXTRA_ARGS", "name": "resolv-conf"}
FLAG["value"] = OWN_RESOLV_CONF


def tree(root):
    """Each path with its mode, and its text or its link."""

    def content(path):
        return os.readlink(path) if path.is_symlink() else path.read_bytes().decode() if path.is_file() else None

    return {f"/{p.relative_to(root)}": [stat.filemode(p.lstat().st_mode), content(p)] for p in root.rglob("*")}


def lay_out(root, files):
    shutil.rmtree(root, ignore_errors=True)
    root.mkdir()
    for name, (mode, content) in sorted(files.items()):
        path = at(root, name)
        if mode[0] == "l":
            path.symlink_to(content)
            continue
        path.mkdir() if mode[0] == "d" else path.write_bytes(content.encode())
        path.chmod(sum(1 << bit for bit, mark in enumerate(mode[:0:-1]) if mark != "-"))


def plan(root):
    """As the planner does, it leaves out what looks done."""
    edits = [] if at(root, OWN_RESOLV_CONF).exists() else [OWN_FILE]
    edits += [] if OWN_RESOLV_CONF in Root(str(root)).read_text(DEBIAN_KUBELET_ENV) else [FLAG]
    if "Default" in at(root, POD).read_text():
        return {"edits": edits}
    edits += [] if at(root, PATCH).exists() else [{"op": "write", "path": PATCH, "content": "spec: {}\n"}]
    return {"edits": edits, "pods": [{"op": "yaml", "path": POD, "keys": ["spec", "dnsPolicy"], "value": "Default"}]}


def repair(root):
    with Root(str(root)).held():
        work = plan(root)
    return take(root, **work) if any(work.values()) or at(root, UNFINISHED_MARK).exists() else {}


def roll_back(root, **terms):
    return take(root, undo="all", **terms) if at(root, STATE_DIR).exists() else {}


def refusal(root, **work):
    """Why both the inspection and the write stop, with nothing changed."""
    before = tree(root)
    (reason,) = {take(root, step, **work)["stopped"] for step in ("inspect", "write")}
    assert tree(root) == before
    return reason


@pytest.fixture
def root(make_root, kubeadm_files, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # slow, and of no use against a kill
    files = {DEBIAN_KUBELET_ENV: ENV, POD: "kind: Pod\nspec:\n  dnsPolicy: ClusterFirst\n"}
    return Path(make_root({**kubeadm_files, **files}).prefix)


def make_socket(path):
    with contextlib.closing(socket.socket(socket.AF_UNIX)) as server:
        short = os.open(path.parent, os.O_RDONLY)
        server.bind(f"/proc/self/fd/{short}/s")
        os.close(short)
    path.with_name("s").rename(path)


ODD = {
    "masked": lambda path: path.symlink_to("/dev/null"),
    "device": lambda path: path.symlink_to("/dev/zero"),
    "fifo": os.mkfifo,
    "socket": make_socket,
    "folder": Path.mkdir,
}


def make_odd(root, path, kind):
    at(root, path).parent.mkdir(parents=True, exist_ok=True)
    at(root, path).unlink(missing_ok=True)
    ODD[kind](at(root, path))


@pytest.mark.parametrize("kind", ODD)
@pytest.mark.parametrize("path", [DEBIAN_KUBELET_ENV, OWN_RESOLV_CONF, POD, JOURNAL, UNFINISHED_MARK])
def test_only_a_regular_file_is_written(root, path, kind):
    work = plan(root)
    make_odd(root, path, kind)
    reason = refusal(root, **work)
    assert reason.startswith(f"{path} is not a regular file") and "put a regular file in its place" in reason


@pytest.mark.parametrize("path", [f"{COPIES}/{digest(ENV.encode())}", "/etc/default/.kubelet.noloop-draft"])
def test_a_folder_in_the_place_of_a_backup_or_a_draft_is_found_beforehand(root, path):
    at(root, path).mkdir(parents=True)
    at(root, STATE_DIR).mkdir(exist_ok=True)
    at(root, JOURNAL).write_text(journal.dump(journal.new()))
    assert take(root, "inspect", **plan(root))["stopped"].startswith(path)


@pytest.mark.parametrize("kind", ODD)
def test_a_rollback_takes_what_is_no_longer_a_regular_file_for_an_edit(root, kind):
    repair(root)
    make_odd(root, PATCH, kind)
    odd = tree(root)[PATCH]
    assert f"{PATCH} is not a regular file" in refusal(root, undo="all")
    assert roll_back(root, keep_edits=True) == {}
    assert (tree(root)[PATCH], at(root, DEBIAN_KUBELET_ENV).read_text()) == (odd, ENV)


def test_somebody_elses_file_among_the_backups_stays(root):
    repair(root)
    at(root, f"{COPIES}/notes.txt").write_text("mine")
    assert roll_back(root) == {}
    assert os.listdir(at(root, COPIES)) == ["notes.txt"]


DAMAGE = {
    "empty": lambda path: path.write_text(""),
    "zeroed": lambda path: path.write_bytes(bytes(path.stat().st_size)),
    "cut off": lambda path: path.write_bytes(path.read_bytes()[:-9]),
    "missing": Path.unlink,
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("path", [JOURNAL, f"{COPIES}/{digest(ENV.encode())}"])
@pytest.mark.parametrize("work", [{"undo": "all"}, {"edits": [{**OWN_FILE, "content": "nameserver 192.0.2.54\n"}]}])
def test_a_lost_journal_or_backup_stops_the_run(root, work, path, damage):
    repair(root)
    DAMAGE[damage](at(root, path))
    assert f"{path} is " in refusal(root, **work)


def test_an_entry_that_lacks_a_key_is_damage(root):
    repair(root)
    at(root, JOURNAL).write_text(at(root, JOURNAL).read_text().replace('"folders"', '"fo1ders"'))
    assert f"{JOURNAL} is damaged" in refusal(root, undo="all")


@pytest.mark.parametrize("data", [None, {"unfinished": "false"}, {"journal.json": ""}, {"journal.json": '{"form'}])
def test_a_config_map_without_a_whole_journal_stops_the_run(data):
    with pytest.raises(Stop, match=r"journal\.json in ConfigMap kube-system/noloop-dns-journal is (empty|damaged)"):
        ClusterJournal(SimpleNamespace(get=lambda target: {"metadata": {}, "data": data}))
    assert journal.is_empty(ClusterJournal(SimpleNamespace(get=lambda target: None)).data)


NAMES_IT = f"kind: KubeletConfiguration\nresolvConf: {OWN_RESOLV_CONF}\n"
DROP_IN = "/run/systemd/system/kubelet.service.d/20-own.conf"
READS_ENV = {DROP_IN: "[Service]\nEnvironmentFile=/opt/env\n"}


def arguments(text):
    return {DROP_IN: f'[Service]\nEnvironment="KUBELET_CONFIG_ARGS={text}"\n'}


USERS = [  # the first file of each is the one that names ours
    {"/opt/k/config": NAMES_IT, **arguments("--config=/opt/k/config")},
    {"/opt/k/a/9.conf": NAMES_IT, **arguments(f"--config={CONFIG} --config-dir=/opt/k")},
    {"/opt/k.yaml": f"resolvConf: {OWN_RESOLV_CONF}\nmaxPods: [\n", **arguments("--config=/opt/k.yaml")},
    {"/etc/kubernetes/k": "resolvConf: noloop-resolv.conf\n", **arguments("--config=/etc/kubernetes/k")},
    arguments(f"--resolv-conf {OWN_RESOLV_CONF}"),
    {"/opt/env": f"KUBELET_KUBEADM_ARGS=--resolv-conf={OWN_RESOLV_CONF}\n", **READS_ENV},
    {CONFIG: "resolvConf: /etc/pods.conf\n", "/etc/pods.conf": f"-> {OWN_RESOLV_CONF}"},
    {"/etc/resolv.conf": f"-> {OWN_RESOLV_CONF}"},
    {f"{KUBEADM_PATCHES}/kubeletconfiguration.yaml": NAMES_IT},
    {"/etc/rancher/rke2/config.yaml": f"kubelet-arg:\n- resolv-conf={OWN_RESOLV_CONF}\n"},
    {"/opt/k": NAMES_IT, "/etc/rancher/rke2/config.yaml": "kubelet-arg: [config=/opt/k]\n"},
    {"/var/lib/rancher/k3s/agent/etc/kubelet.conf.d/50.conf": NAMES_IT, "/etc/rancher/k3s/config.yaml": ""},
    {"/etc/default/k3s": f"K3S_RESOLV_CONF={OWN_RESOLV_CONF}\n", "/etc/rancher/k3s/config.yaml": ""},
]  # fmt: skip


@pytest.mark.parametrize("files", USERS, ids=lambda files: next(iter(files)))
def test_our_file_stays_while_the_kubelet_would_name_it(root, make_root, files):
    repair(root)
    make_root(files)
    assert refusal(root, undo="all") == f"{OWN_RESOLV_CONF} can't be removed while {next(iter(files))} names it"
    assert roll_back(root, keep_edits=True) == {}
    assert at(root, OWN_RESOLV_CONF).exists() and not at(root, PATCH).exists()


@pytest.mark.parametrize(
    "files",
    [
        {"/var/lib/kubelet/config-old.yaml": NAMES_IT},
        {f"{KUBEADM_PATCHES}/.kubeletconfiguration.yaml.noloop-draft": NAMES_IT},
        {CONFIG: f"# resolvConf: {OWN_RESOLV_CONF}\n"},
        {CONFIG: f"resolvConf: {OWN_RESOLV_CONF}.mine\n"},
        {"/opt/env": f"-> {DEBIAN_KUBELET_ENV}", **READS_ENV},
    ],
)
def test_our_file_goes_if_no_kubelet_would_read_its_name(root, make_root, files):
    repair(root)
    make_root(files)
    assert roll_back(root) == {}
    assert not at(root, OWN_RESOLV_CONF).exists()


def test_no_setting_is_written_for_a_file_that_a_rollback_has_taken_since_the_plan(root):
    take(root, edits=[OWN_FILE])
    work = plan(root)
    roll_back(root)
    assert f"{OWN_RESOLV_CONF} has been changed since it was read" in refusal(root, **work)


def test_a_folder_that_another_run_holds_is_left_alone(root):
    with Root(str(root)).held(writing=True):
        assert "is locked by another run" in refusal(root, **plan(root), timeout=0)
    with Root(str(root)).held():
        assert "is locked by another run" in take(root, **plan(root), timeout=0)["stopped"]
        assert take(root, "inspect", **plan(root), timeout=0)["files"]


def assert_whole(root):
    assert at(root, OWN_RESOLV_CONF).exists() or OWN_RESOLV_CONF not in at(root, DEBIAN_KUBELET_ENV).read_text()
    assert at(root, PATCH).exists() or "Default" not in at(root, POD).read_text()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_rival_processes_never_lose_the_way_back(root):
    def start(run, delay):
        child = os.fork()
        if not child:
            try:
                time.sleep(delay)
                os._exit(run(root) != {} and run is roll_back)
            finally:
                os._exit(2)
        return child

    found = tree(root)
    for number in range(int(os.environ.get("NOLOOP_TEST_RACES", "10"))):
        children = [start(repair, 0), start(roll_back, number % 10 * 0.002), start(repair, number % 7 * 0.003)]
        assert [os.waitpid(child, 0)[1] for child in children] == [0, 0, 0]
        assert_whole(root)
        assert (roll_back(root), tree(root)) == ({}, found)


class Killed(BaseException):
    """No handler that writes catches it."""


def killed(root, run, number):
    """Whether the run came as far as its file system operation of this number, right after which it dies."""
    count = itertools.count(1)

    def deadly(name):
        def operation(*arguments, real=getattr(os, name), **options):  # noqa: B008
            result = real(*arguments, **options)
            if (name != "open" or arguments[1] & os.O_CREAT) and next(count) == number:
                if name == "open":
                    os.close(result)
                raise Killed
            return result

        return operation

    with pytest.MonkeyPatch.context() as patch:
        for name in ("open", "mkdir", "rmdir", "chmod", "fchmod", "replace", "rename", "unlink"):
            patch.setattr(os, name, deadly(name))
        try:
            assert run(root) == {}
        except Killed:
            return True
    return False


@pytest.mark.parametrize("victim", [repair, roll_back])
def test_after_a_kill_at_any_point_a_repair_and_a_rollback_each_end_as_if_there_had_been_none(root, victim):
    def settled():
        """A journal may list its entries in any order."""
        return {path: file[0] if path == JOURNAL else file for path, file in tree(root).items()}

    found = tree(root)
    repair(root)
    start, repaired = found if victim is repair else tree(root), settled()
    for number in itertools.count(1):
        lay_out(root, start)
        if not killed(root, victim, number):
            break
        assert_whole(root)
        left = tree(root)
        assert (roll_back(root), tree(root)) == ({}, found), number
        lay_out(root, left)
        assert repair(root) == {}, number
        assert settled() == repaired, number
        assert (roll_back(root), tree(root)) == ({}, found), number
    assert number > 20


@pytest.mark.parametrize("release", ["", "-0758a7f"], ids=["the first release", "0758a7f"])
@pytest.mark.parametrize("installer", ["kubeadm", "kubespray", "k3s"])
def test_a_repair_by_an_earlier_release_rolls_back_byte_for_byte(tmp_path, installer, release):
    """Each file has a node as that release's noloop.dns.cluster found it, and what it wrote. Never make one anew."""
    stored = json.loads((Path(__file__).with_name("released_repairs") / f"{installer}{release}.json").read_text())
    assert {OWN_RESOLV_CONF, JOURNAL} < stored["written"].keys()
    lay_out(tmp_path / "root", {**stored["found"], **stored["written"]})
    assert roll_back(tmp_path / "root") == {}
    assert tree(tmp_path / "root") == stored["found"]
