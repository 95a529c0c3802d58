"""A small sample of `make differential`, the cases that it has found, and proof that it can fail."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from tests.differential import loop_plugin, product
from tests.differential.cluster import is_complete
from tests.differential.generator import generate
from tests.differential.judge import FAILED_REPAIR, FALSE_ALARM, MISSED_LOOP, judge, prepare
from tests.differential.mutations import MUTATIONS, mutated
from tests.differential.shrink import shrink
from tests.lab.ansible import REPOSITORY

CASES = {path.stem: yaml.safe_load(path.read_text()) for path in sorted(Path(__file__).parent.glob("cases/*.yml"))}
TRY_FIRST = {"loopback-is-ipv4": [271]}  # it spares a long search, for as long as the generator stays as it is
SELF_LOOP = {
    "nodes": [{"resolv_conf": ["198.51.100.53"]}],
    "coredns": [{"zones": ["."], "kubernetes": True, "to": ["127.0.0.1"]}],
}


def command(*arguments):
    words = [sys.executable, "-m", "tests.differential", "--shrink=0", *arguments]
    done = subprocess.run(words, cwd=REPOSITORY, capture_output=True, text=True, timeout=900, check=False)
    assert done.stdout, done.stderr
    return done.returncode, done.stdout


def says_loop(stage, cluster):
    errors = product.errors_of(stage, cluster, prepare(stage, cluster))
    return any(error["code"] == "forward-loop" and "now" in error["moments"] for error in errors)


def misjudged(stage, mutation):
    """The number of a generated cluster on which a broken checker changes its verdict."""
    for number in (*TRY_FIRST.get(mutation, ()), *range(1000)):
        with mutated(mutation):
            broken = says_loop(stage, generate("ci", number))
        if broken != says_loop(stage, generate("ci", number)):
            return number
    raise AssertionError(f"no generated cluster depends on what {mutation} breaks")


def test_a_seeded_sample_agrees_with_the_wire():
    status, output = command("--count=12", "--jobs=2", "--seed=ci")
    assert output.splitlines()[-1] == "12 clusters, 12 started: 0 missed loops, 0 false alarms, 0 failed repairs", (
        output
    )
    assert status == 0
    assert " 0 healthy" not in output and " 0 looping" not in output


@pytest.mark.parametrize("name", CASES)
def test_kept_case(stage, name):
    case = CASES[name]
    outcome = judge(stage, case["cluster"])
    assert (outcome.disagreement, outcome.detail) == ("", "")
    assert (bool(outcome.truth.loop), outcome.codes) == (case["loops"], case["errors"])
    assert outcome.repaired == bool(case["errors"])


def test_the_real_playbook_repairs_a_loop(stage):
    outcome = judge(stage, CASES["upstream-only-in-the-kubelets-file"]["cluster"], product.by_playbook)
    assert (outcome.detail, outcome.repaired) == ("", True)


@pytest.mark.parametrize("mutation", MUTATIONS)
def test_a_broken_checker_is_caught(stage, mutation):
    cluster = generate("ci", misjudged(stage, mutation))
    with mutated(mutation):
        assert judge(stage, cluster).disagreement in (MISSED_LOOP, FALSE_ALARM)


def test_a_disagreement_fails_the_command(stage):
    number = misjudged(stage, "first-upstream-only")
    status, output = command("--count=1", "--seed=ci", f"--first={number}", "--mutation=first-upstream-only")
    assert status == 1
    assert output.splitlines()[-1] == "1 clusters, 1 started: 1 missed loops, 0 false alarms, 0 failed repairs"


@pytest.mark.parametrize(
    ("spoil", "detail"),
    [
        (lambda text: text.replace("forward . 198.51.100.53", "forward . ::1 198.51.100.53"), "goes coredns@pod0"),
        (lambda text: text.replace("forward . ", "forward lab.example "), "an outside name: SERVFAIL"),
        (lambda text: text.replace("errors", "no_such_plugin"), "did not start"),
    ],
    ids=["loops", "resolves-nothing", "does-not-start"],
)
def test_a_bad_repair_is_caught(stage, spoil, detail):
    def spoilt(*arguments):
        run = product.in_process(*arguments)
        return replace(run, corefiles={"coredns": spoil(run.corefiles["coredns"].replace("    loop\n", ""))})

    outcome = judge(stage, SELF_LOOP, spoilt)
    assert outcome.disagreement == FAILED_REPAIR
    assert detail in outcome.detail


def test_corednss_own_plugin_catches_the_plainest_loop(stage):
    assert loop_plugin.catches(stage, SELF_LOOP, prepare(stage, SELF_LOOP))


def test_shrinking_keeps_the_property_and_drops_the_rest():
    large = next(cluster for n in range(100) if len((cluster := generate("ci", n))["nodes"]) == 3)
    large["coredns"][0]["to"] = ["198.51.100.53", "127.0.0.1"]
    small = shrink(large, lambda cluster: "127.0.0.1" in cluster["coredns"][0]["to"])
    assert is_complete(small)
    assert (len(small["nodes"]), small["coredns"]) == (1, SELF_LOOP["coredns"])
