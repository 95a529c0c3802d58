"""The output folder: only our own, unedited files are replaced or removed."""

import hashlib
import itertools
import json
import os
import shutil
import stat
from pathlib import Path

import pytest

from plugins.plugin_utils.installers.kubespray import export
from plugins.plugin_utils.report import output_folder, report_json
from plugins.plugin_utils.report.output_folder import replace_files, write_artifacts, write_report
from tests.refusals import refused

UNFINISHED = report_json.unfinished("2000-01-01T00:00:00Z")
PLAN = {
    "Corefile": ".:53 {\n}\n",
    "Corefile.nodelocal": ". {\n}\n",
    "occm-values.yaml": "# Values for the openstack-cloud-controller-manager chart, by noloop.dns.\n",
    "changes/a.yaml": "# Planned by noloop.dns.\n",
    "inventory/host_vars/cp1/zz-noloop.yml": f"---\n# {export.HEADER}\n",
}
NEXT = {name: text + "# next\n" for name, text in PLAN.items()}
REPORTS = ("report.json", "report.html")


def run(folder, files):
    write_report(folder, UNFINISHED)
    warnings = write_artifacts(folder, {name: text for name, text in files.items() if not name.startswith("inventory")})
    exported = {name: text for name, text in files.items() if name.startswith("inventory")}
    warnings += replace_files(folder, exported, folder.glob("inventory/*/*/*.yml"))
    write_report(folder, {**UNFINISHED, "refused": False})
    return warnings


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def planned(folder):
    return {name: (folder / name).read_text() for name in PLAN if (folder / name).exists()}


@pytest.fixture
def used(tmp_path):
    run(tmp_path, PLAN)
    return tmp_path


def test_our_files_follow_the_plan(used):
    run(used, NEXT)
    assert planned(used) == NEXT
    run(used, {})
    assert planned(used) == {}


@pytest.mark.parametrize("name", [*PLAN, *REPORTS])
@pytest.mark.parametrize(
    "make",
    [lambda path: path.write_text("mine"), lambda path: path.symlink_to("gone"), os.mkfifo, Path.mkdir],
    ids=["file", "link", "pipe", "folder"],
)
def test_what_is_in_the_way_is_named_and_kept(tmp_path, name, make):
    path = tmp_path / name
    path.parent.mkdir(parents=True, exist_ok=True)
    make(path)
    before = path.lstat()
    with refused(f"{name} is not on record"):
        run(tmp_path, PLAN)
    assert (path.lstat().st_ino, path.lstat().st_ctime_ns) == (before.st_ino, before.st_ctime_ns)


@pytest.mark.parametrize("name", PLAN)
def test_an_edit_is_neither_replaced_nor_removed(used, name):
    put(used, {name: PLAN[name] + "# mine\n"})
    with refused(name):
        run(used, NEXT)
    warnings = run(used, {})
    assert planned(used) == {name: PLAN[name] + "# mine\n"}
    assert name in warnings[0]


def test_an_equal_file_of_the_users_does_not_become_ours(tmp_path):
    put(tmp_path, {"Corefile": PLAN["Corefile"], "occm-values.yaml": PLAN["occm-values.yaml"]})
    run(tmp_path, PLAN)
    run(tmp_path, {})
    assert set(planned(tmp_path)) == {"Corefile", "occm-values.yaml"}


def test_an_edited_report_leaves_no_old_verdict_in_the_other(tmp_path):
    write_report(tmp_path, {**UNFINISHED, "verdict": "clean"})
    put(tmp_path, {"report.html": "mine"})
    with refused("has been changed"):
        write_report(tmp_path, UNFINISHED)
    assert json.loads((tmp_path / "report.json").read_text())["verdict"] == "incomplete"


def test_other_line_ends_are_no_edit(tmp_path):
    run(tmp_path, PLAN)
    put(tmp_path, {name: text.replace("\n", "\r\n") for name, text in PLAN.items()})
    run(tmp_path, NEXT)
    assert planned(tmp_path) == NEXT


def test_without_its_record_no_file_is_replaced(used):
    (used / output_folder.RECORD).unlink()
    with refused("is not on record"):
        run(used, NEXT)
    assert planned(used) == PLAN


def test_a_record_in_format_1_opens(tmp_path):
    put(tmp_path, PLAN)
    record = {name: [hashlib.sha256(text.encode()).hexdigest()] for name, text in PLAN.items()}
    put(tmp_path, {".noloop-outputs": json.dumps(record)})
    run(tmp_path, NEXT)
    assert planned(tmp_path) == NEXT


@pytest.mark.parametrize("name", [*PLAN, *REPORTS])
def test_a_deleted_output_is_written_again(tmp_path, name):
    run(tmp_path, PLAN)
    (tmp_path / name).unlink()
    run(tmp_path, NEXT)
    assert planned(tmp_path) == NEXT


def test_a_run_may_die_after_any_write(used, tmp_path_factory, monkeypatch):
    write = output_folder._write
    for survives in itertools.count():
        folder = shutil.copytree(used, tmp_path_factory.mktemp("copy") / "out")
        left = iter(range(survives))
        with monkeypatch.context() as patch:
            patch.setattr(output_folder, "_write", lambda *words, left=left: (next(left), write(*words)))
            try:
                run(folder, NEXT)
                break
            except StopIteration:
                pass
        run(folder, {})
        assert planned(folder) == {}
    assert survives > len(PLAN)


def test_all_but_the_reports_are_private_from_the_first_byte(used, monkeypatch):
    modes, real = {}, os.open
    monkeypatch.setattr(os, "open", lambda path, flags, mode=0: real(path, flags, modes.setdefault(path, mode)))
    run(used, PLAN)
    assert {os.path.basename(path).split(".")[1] for path, mode in modes.items() if mode & 0o077} == {"report"}
    assert {stat.S_IMODE((used / name).stat().st_mode) for name in PLAN} == {0o600}


def test_a_broken_record_is_named(tmp_path):
    put(tmp_path, {output_folder.RECORD: "[]"})
    with refused(output_folder.RECORD):
        run(tmp_path, PLAN)
