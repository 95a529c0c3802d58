"""Give the session's playbook runs the caches of tests/lab/caches. They start empty, and end with the session."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

CACHES = Path(__file__).parent / "lab/caches"


def pytest_configure(config):
    if "NOLOOP_TEST_CACHES" in os.environ:  # an xdist worker shares its parent's
        return
    folder, patch = Path(tempfile.mkdtemp(prefix="noloop-caches-")), pytest.MonkeyPatch()
    config.add_cleanup(lambda: shutil.rmtree(folder))
    config.add_cleanup(patch.undo)
    folder.chmod(0o755)
    (folder / "bytecode").mkdir()
    shutil.copy(CACHES / "sitecustomize.py", folder)
    patch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)  # for Kustomize and Helm
    patch.setenv("NOLOOP_TEST_CACHES", str(folder))
    patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    patch.setenv("ANSIBLE_CALLBACK_PLUGINS", str(CACHES / "callback"), prepend=os.pathsep)
