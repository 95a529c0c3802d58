"""The playbooks under a site's own strategy."""

import sys

import pytest

from plugins.plugin_utils.runtime.inventory import strategy_in_step
from tests.cases.fleet import Fleet
from tests.lab.ansible import MITOGEN
from tests.playbooks.test_runs import LOOPS


@pytest.mark.parametrize("name", ["debug", "ansible.builtin.linear", "mitogen_linear", "site.mitogen.mitogen_linear"])
def test_a_strategy_that_keeps_hosts_in_step_stays(name):
    assert strategy_in_step(name) == name


@pytest.mark.parametrize("name", ["free", "ansible.builtin.host_pinned", "mitogen_free", "unheard_of"])
def test_any_other_gives_way(name):
    assert strategy_in_step(name) == "linear"


@pytest.mark.parametrize("name", ["mitogen_linear", pytest.param("free", marks=pytest.mark.compat)])
def test_a_check_run_ends_with_the_answer_under_the_configured_strategy(tmp_path, monkeypatch, name):
    for variable, value in {**MITOGEN, "ANSIBLE_STRATEGY": name}.items():
        monkeypatch.setenv(variable, value)
    spy = tmp_path / "python"
    spy.write_text(f'#!/bin/sh\necho "$*" >>{tmp_path}/starts\nexec {sys.executable} "$@"\n')
    spy.chmod(0o755)
    case = {"hosts": {"cp1": LOOPS, "w1": LOOPS}, "vars": {"ansible_python_interpreter": str(spy)}}
    run = Fleet(tmp_path, case).by_playbook("cluster", "--check")
    assert run.passed, run.log
    starts = (tmp_path / "starts").read_text()
    assert ("AnsiballZ" in starts) == (name == "free"), "Mitogen starts Python once, and sends it no module's file"
    screen = "\n".join(run.log.partition("PLAY RECAP")[0].splitlines()[-20:])
    for words in ("Verdict", "Would change", "Not fixed yet", f"noloop_approved={run.report['plan']['id']}"):
        assert words in screen
