import os
import pickle

import pytest

from plugins.plugin_utils.model.variables import Variables
from plugins.plugin_utils.reading import manifest_files, manifests
from plugins.plugin_utils.report.sentences import render
from tests.refusals import refused

SERVICE = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\n"


def read(*paths):
    return manifest_files.read_manifests(Variables({"noloop_manifests": list(map(str, paths))}))


def test_too_much_in_all_is_refused_before_a_file_is_opened(tmp_path, monkeypatch):
    for number in range(75):
        (tmp_path / f"{number}.yaml").touch()
        os.truncate(tmp_path / f"{number}.yaml", 60 << 20)  # it takes no room on the disk
    monkeypatch.setattr(manifest_files, "_read", pytest.fail)
    with refused("more than 256 MiB in all"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("make", "words"), [(os.mkfifo, "is not a regular file"), (lambda path: path.symlink_to("gone"), "leads nowhere")]
)
def test_a_file_that_cannot_be_opened_stops_the_run_only_if_it_is_named(tmp_path, make, words):
    make(tmp_path / "a.yaml")
    (tmp_path / "b.yaml").write_text(SERVICE)
    bad, good = read(tmp_path).repository.files
    assert (bad.warns, bad.error, len(good.objects)) == (True, None, 1)
    assert words in render(bad.gap)
    with refused(words):
        read(tmp_path / "a.yaml")


def test_deep_nesting_is_refused_only_where_it_may_bear_on_dns(tmp_path):
    deep = "[" * 20_000 + "]" * 20_000
    (tmp_path / "a.yaml").write_text(deep)
    (tmp_path / "b.yaml").write_text(f"Corefile: {deep}")
    other, dns = read(tmp_path).repository.files
    assert (other.warns, other.error) == (True, None)
    assert "nests deeper than 100 levels" in render(dns.error.summary)


def test_another_task_gets_the_manifests_without_parsing_them_again(tmp_path, monkeypatch):
    (tmp_path / ".hidden.yaml").touch()
    (tmp_path / "a.yaml").write_text(f"# the shop\n{SERVICE}")
    (tmp_path / "b.yaml").write_text("Corefile: [")
    first = read(tmp_path)
    assert first.repository.objects
    monkeypatch.setattr(manifests, "deployed", pytest.fail)
    hidden, sound, broken = manifests.read_repository(pickle.loads(pickle.dumps(first))).files
    assert "hidden" in render(hidden.gap)
    assert [(found.name, found.line) for found in sound.objects] == [("web", 2)]
    assert broken.error.location.source.endswith("b.yaml")
