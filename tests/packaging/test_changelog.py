"""The changelog. `ansible-test sanity` lints its fragments."""

import shutil
import subprocess
import sys

from tests.lab.ansible import REPOSITORY


def antsibull(*words, cwd):
    subprocess.run([sys.executable, "-m", "antsibull_changelog", *words], cwd=cwd, check=True)


def test_the_releases_are_valid():
    antsibull("lint-changelog-yaml", "--strict", "changelogs/changelog.yaml", cwd=REPOSITORY)


def test_the_readable_changelog_is_generated_from_the_releases(tmp_path):
    shutil.copytree(REPOSITORY / "changelogs", tmp_path / "changelogs")
    shutil.copy(REPOSITORY / "galaxy.yml", tmp_path)
    antsibull("generate", cwd=tmp_path)
    assert (tmp_path / "CHANGELOG.rst").read_text() == (REPOSITORY / "CHANGELOG.rst").read_text()
