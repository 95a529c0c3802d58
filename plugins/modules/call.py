#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Ansible module: call a function of this collection's module_utils on a node.

It is a JSONARGS module. An ordinary one spends most of its time compiling Ansible's own library, on each host and in
each task, and the functions need none of that.
"""

DOCUMENTATION = r"""
module: call
short_description: Run one step of an audit or a repair on a node (internal)
description:
  - M(noloop.dns.survey_step) and M(noloop.dns.apply_step) call this.
  - It is no interface. Use the roles, or M(noloop.dns.resolver_facts).
author: The noloop.dns maintainers (!UNKNOWN)
options:
  sources:
    description: The files of C(module_utils) that the function needs, by path, as compressed JSON in Base64.
    type: str
    required: true
  function:
    description: Its dotted name below C(module_utils).
    type: str
    required: true
  arguments:
    description: Its arguments.
    type: list
    elements: raw
    required: true
attributes:
  check_mode:
    description: The actions call only functions that read in check mode.
    support: full
"""

EXAMPLES = r"""
- name: Audit the cluster
  ansible.builtin.import_playbook: noloop.dns.audit
"""

import sys

if __name__ == "__main__" and not (sys.flags.isolated or getattr(sys.flags, "safe_path", False)):
    del sys.path[0]  # the working directory, or a temporary one: no file there may stand in for the standard library

import binascii
import gc
import json
import zlib
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

_REQUEST = r"""<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>"""
_PACKAGE = "module_utils"


class Importer:
    """Imports from texts in memory, so that nothing is written on the node. Its folders have no __init__.py."""

    def __init__(self, sources: "dict[str, str]") -> None:
        self._sources = sources

    def find_spec(self, name: str, *_: object) -> "ModuleSpec | None":
        path = name.replace(".", "/")
        is_folder = name.startswith(_PACKAGE) and any(file.startswith(f"{path}/") for file in self._sources)
        if not is_folder and f"{path}.py" not in self._sources:
            return None
        return ModuleSpec(name, self, origin=f"{path}.py", is_package=is_folder)  # type: ignore[arg-type]

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        path = f"{module.__name__.replace('.', '/')}.py"
        exec(compile(self._sources.get(path, ""), path, "exec", dont_inherit=True), module.__dict__)


def main() -> None:
    if not _REQUEST.startswith("{"):  # only Ansible fills it in, and a tool may run the file without
        return
    if sys.version_info < (3, 8):  # noqa: UP036
        reason = f"noloop.dns needs Python 3.8 or later, and {sys.executable} is {sys.version.split()[0]}"
        json.dump({"failed": True, "msg": reason}, sys.stdout)
        return
    request = json.loads(_REQUEST)
    sources = json.loads(zlib.decompress(binascii.a2b_base64(request["sources"])))
    sys.meta_path.insert(0, Importer(sources))
    module, _, name = request["function"].rpartition(".")
    gc.disable()  # imports make many objects and no garbage
    function = getattr(import_module(f"{_PACKAGE}.{module}"), name)
    gc.freeze()
    gc.enable()
    try:
        reply = json.dumps({"outcome": function(*request["arguments"])})
    except Exception as error:
        import traceback

        place = traceback.extract_tb(error.__traceback__)[-1]
        reason = f"noloop.dns crashed on the node, at {place.filename}:{place.lineno}: {type(error).__name__}: {error}"
        reply = json.dumps({"failed": True, "msg": reason})
    sys.stdout.write(f"\n{reply}\n")


if __name__ == "__main__":
    main()
