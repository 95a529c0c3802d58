"""The playbooks under a site's own strategy."""

import pytest

from plugins.plugin_utils.runtime.inventory import strategy_in_step
from tests.cases.fleet import Fleet
from tests.playbooks.test_runs import LOOPS

_OWN_LINEAR = """\
from ansible.plugins.strategy.linear import StrategyModule as Linear

class StrategyModule(Linear):
    def run(self, iterator, play_context):
        self._display.display("The site's strategy runs")
        return super().run(iterator, play_context)
"""


@pytest.mark.parametrize("name", ["debug", "ansible.builtin.linear", "mitogen_linear", "site.mitogen.mitogen_linear"])
def test_a_strategy_that_keeps_hosts_in_step_stays(name):
    assert strategy_in_step(name) == name


@pytest.mark.parametrize("name", ["free", "ansible.builtin.host_pinned", "mitogen_free", "unheard_of"])
def test_any_other_gives_way(name):
    assert strategy_in_step(name) == "linear"


@pytest.mark.parametrize("name", [pytest.param("mitogen_linear", marks=pytest.mark.compat), "free"])
def test_a_check_run_ends_with_the_answer_under_the_configured_strategy(tmp_path, monkeypatch, name):
    (tmp_path / "mitogen_linear.py").write_text(_OWN_LINEAR)
    monkeypatch.setenv("ANSIBLE_STRATEGY_PLUGINS", str(tmp_path))
    monkeypatch.setenv("ANSIBLE_STRATEGY", name)
    run = Fleet(tmp_path, {"hosts": {"cp1": LOOPS, "w1": LOOPS}}).by_playbook("cluster", "--check")
    assert run.passed and ("The site's strategy runs" in run.log) == (name != "free"), run.log
    screen = "\n".join(run.log.partition("PLAY RECAP")[0].splitlines()[-20:])
    for words in ("Verdict", "Would change", "Not cured yet", f"noloop_approved={run.report['plan']['id']}"):
        assert words in screen
