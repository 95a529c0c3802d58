import pytest

from plugins.plugin_utils.repair import runs
from plugins.plugin_utils.repair.state import Access
from tests.unit.plugin_utils.repair.builders import host, repair

DOWN = Access("admin.conf", api_down="it is down")


def ran(began, verified=True, several=False):
    return {"last_run": {"began": began, "verified": verified, "several": several}, "unfinished": not verified}


@pytest.mark.parametrize(
    ("on_node", "in_cluster", "fields", "chosen", "refusal"),
    [
        (ran(5), ran(7), {}, 7, ""),
        (ran(7), ran(5), {}, 7, ""),
        ({}, {}, {}, None, ""),
        (ran(7, several=True), ran(7), {}, None, "noloop_undo=all"),
        (ran(7), {}, {"access": DOWN}, None, "it is not known which run was the last"),
        (ran(7, verified=False), {}, {"access": DOWN}, 7, ""),
    ],
)
def test_the_last_run_is_the_newest_in_any_journal(on_node, in_cluster, fields, chosen, refusal):
    state = repair(["rollback"], found=in_cluster, undo="last", **fields)
    assert (state.run if runs.find_last(state, [host("w1", on_node)]) else None) == chosen
    assert bool(state.stop) == bool(refusal) and refusal in "".join(state.failures)


@pytest.mark.parametrize(("clock", "number"), [(9, 9), (7, 7), (3, 8)])
def test_a_slow_clock_does_not_put_a_run_before_an_earlier_one(clock, number):
    assert runs.number_for_repair(repair(run=clock), [host("w1", ran(7))]) == number


def test_the_reroutes_of_several_runs_are_shown_from_end_to_start():
    def moved(names, before, after):
        return {"names": names, "before": before, "after": after}

    second = (2, [moved("outside", "B", "C"), moved("zone", "Y", "X")])
    first = (1, [moved("outside", "A", "B"), moved("zone", "X", "Y")])
    state = repair(["rollback"], found={"reroutes": [second]}, undo="all")
    assert runs.consequences(state, [host("w1", {"reroutes": [first]})]) == ["the rollback reroutes outside: C -> A"]
