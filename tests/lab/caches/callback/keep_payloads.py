"""A callback by which the playbook runs of a test session share the zips in which Ansible packs our modules."""

import hashlib
import importlib
import os
import shutil
from pathlib import Path

import sitecustomize
from ansible import constants, release
from ansible.plugins.callback import CallbackBase
from ansible.utils.collection_loader import _collection_finder

_PACKAGE = "ansible_collections.noloop.dns.plugins"
_collection_finder.compile = sitecustomize.compile_once


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "keep_payloads"

    def v2_playbook_on_start(self, playbook):
        origin = f"{release.__version__} {os.path.realpath(importlib.import_module(_PACKAGE).__path__[0])}"
        self._kept = Path(sitecustomize.FOLDER).with_name(hashlib.sha256(origin.encode()).hexdigest())
        self._own = Path(constants.DEFAULT_LOCAL_TMP, "ansiballz_cache")
        _share(self._kept, self._own)

    def v2_playbook_on_stats(self, stats):
        _share(self._own, self._kept)


def _share(source, target):
    """Other runs may be reading `target`, so each file appears whole."""
    target.mkdir(exist_ok=True)
    for path in source.glob(f"{_PACKAGE}.*"):
        if not (target / path.name).exists() and not path.name.endswith(("-part", ".lock")):
            os.replace(shutil.copy(path, target / f".{os.urandom(8).hex()}"), target / path.name)
