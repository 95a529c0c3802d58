"""Real Helm renders the node-local-dns chart in $CACHE_CHART_DIR, in whichever version from 2.0.2 on that is."""

import os
from pathlib import Path

import pytest
import yaml

from plugins.plugin_utils.model.values import merged
from tests.cases.test_chart_versions import UPSTREAM, ZONE, audit, new_values, release
from tests.lab.tools import call, tool

EVERY_SWITCH = {
    **dict.fromkeys(("enableLogging", "noIPv6Lookups"), True),
    **{key: {"enabled": True} for key in ("prefetch", "serveStale")},
    "commProtocol": "prefer_udp",
    "healthPort": 8081,
    "cacheTTL": 10,
    "upstreamForwardConfig": ["max_fails 3"],
}


def rendered_words(folder, values):
    (folder / "values.yaml").write_text(yaml.safe_dump(values))
    output = call(tool("helm"), "template", "cache", os.environ["CACHE_CHART_DIR"], "--values", folder / "values.yaml")
    (config_map,) = (item for item in yaml.safe_load_all(output) if item and item["kind"] == "ConfigMap")
    return words(config_map["data"]["Corefile"])


def words(corefile):
    """Without what only spells out a default."""
    plain = corefile.replace("policy random", "").replace("health :8080", "health")
    return [word for word in plain.split() if word not in "{}"]


@pytest.mark.parametrize("config", [{}, EVERY_SWITCH])
@pytest.mark.parametrize("variables", [{}, ZONE, ZONE | UPSTREAM])
def test_the_fixed_release_renders_the_planned_corefile(tmp_path, config, variables):
    version = yaml.safe_load(Path(os.environ["CACHE_CHART_DIR"], "Chart.yaml").read_text())["version"]
    given = {"config": {"dnsServer": "10.96.0.10", **config}}
    run = audit(tmp_path / "run", release("node-local-dns", version, given), **variables)
    assert bool(new_values(run)) == bool(variables)
    after = rendered_words(tmp_path, merged(given, new_values(run)))
    assert after == words(run.outputs["Corefile.nodelocal"])
    assert set(rendered_words(tmp_path, given)) - set(after) <= {"__PILLAR__UPSTREAM__SERVERS__"}
