"""The module `call`, filled in and piped to Python as Ansible does."""

import json
import subprocess
import sys

import pytest
from ansible import constants

from plugins.plugin_utils.runtime import node_code
from tests.lab.ansible import REPOSITORY


@pytest.fixture
def call(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "DEFAULT_LOCAL_TMP", str(tmp_path))

    def run(function, *arguments):
        request = json.dumps({"sources": node_code.packed(), "function": function, "arguments": arguments})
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
