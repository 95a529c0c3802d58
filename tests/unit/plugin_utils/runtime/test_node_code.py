"""The module `call`, filled in and piped to Python as Ansible does."""

import ast
import base64
import json
import subprocess
import sys
import zlib
from importlib.util import resolve_name

import pytest
from ansible import constants

from plugins.plugin_utils.runtime import node_code
from tests.lab.ansible import REPOSITORY


@pytest.fixture
def call(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "DEFAULT_LOCAL_TMP", str(tmp_path))

    def run(function, *arguments):
        request = json.dumps({"sources": node_code.packed(function), "function": function, "arguments": arguments})
        text = (REPOSITORY / "plugins/modules/call.py").read_text()
        program = text.replace("<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>", request)
        done = subprocess.run([sys.executable], input=program, cwd=tmp_path, capture_output=True, text=True, check=True)
        return json.loads(done.stdout)

    return run


def test_any_text_arrives_as_it_is_and_the_working_directory_is_not_imported_from(call, tmp_path):
    (tmp_path / "json.py").write_text("raise SystemExit(1)")
    header = '"""für\\" \'\'\' \\'
    assert call("formats.resolv_conf.render", [], [], [], header) == {"outcome": f"# {header}\n"}


def test_a_crash_names_its_place(call):
    reply = call("formats.resolv_conf.render", ["two words"])
    assert reply["failed"] and "noloop.dns crashed on the node, at module_utils/formats/resolv_conf.py:" in reply["msg"]


@pytest.mark.parametrize("function", ["node.facts.read", "repair.node.steps.run", "repair.cluster.steps.run"])
def test_every_import_of_the_packed_files_is_packed_too(call, function):
    sources = json.loads(zlib.decompress(base64.b64decode(node_code.packed(function))))
    for path, text in sources.items():
        package = path.rpartition("/")[0].replace("/", ".")
        for line in (line for line in ast.walk(ast.parse(text)) if isinstance(line, ast.ImportFrom) and line.level):
            base = resolve_name("." * line.level + (line.module or ""), package).replace(".", "/")
            assert all({f"{base}.py", f"{base}/{name.name}.py"} & sources.keys() for name in line.names), (path, base)
