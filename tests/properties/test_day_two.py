"""Random declarations, hand edits, runs and undos on one cluster.

The declared routes are kept in plain dictionaries here, and compared with the trace through the objects.
"""

import copy
import shutil
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from plugins.module_utils.repair.unmerge import Conflict, without_change
from tests.cases.running import INSTALLERS, NODES_OWN, Running, drift
from tests.properties.test_plans import quick

ZONES = ("a.example", "in.a.example", "b.example")
NAMES = ("nas.a.example", "b.example", "printer.site.example")
SERVERS = st.lists(st.sampled_from(["203.0.113.1", "203.0.113.2", "203.0.113.3"]), min_size=1, max_size=2, unique=True)
OPTIONS = st.fixed_dictionaries({}, optional={"cache": st.sampled_from([7, 60]), "rewrite": st.booleans()})
BY_HAND = "203.0.113.99"


@st.composite
def zone_lists(draw):
    names, items = draw(st.permutations(ZONES))[: draw(st.integers(0, len(ZONES)))], []
    while names:
        size, options = draw(st.integers(1, 2)), draw(OPTIONS)
        own, names = names[:size], names[size:]
        rules = {"rewrite": [f"name old.{own[0]} new.{own[0]}"]} if options.pop("rewrite", False) else {}
        items.append({"zones": own, "nameservers": draw(SERVERS), **options, **rules})
    return items


DECLARATIONS = st.fixed_dictionaries(
    {},
    optional={
        "upstream_dns_servers": SERVERS | st.just([]),
        "coredns_external_zones": zone_lists(),
        "dns_etchosts": st.dictionaries(st.sampled_from(NAMES), st.sampled_from(["192.0.2.80", "192.0.2.81"])),
    },
)


class Cluster(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.declared = {}  # the last value of each variable that was ever set
        self.by_hand = []
        self.history = []

    def teardown(self):
        shutil.rmtree(self.folder)

    @initialize(installer=st.sampled_from(INSTALLERS))
    def install(self, installer):
        self.cluster = Running(self.folder, installer)

    @rule(values=DECLARATIONS)
    def run(self, values):
        cluster, variables = self.cluster, dict(values)
        if cluster.installer == "k3s":  # there they go into the nodes' files, which this undo doesn't restore
            variables.pop("upstream_dns_servers", None)
        if cluster.installer == "kubespray" and variables.get("upstream_dns_servers") == [] and self.by_hand:
            del variables["upstream_dns_servers"]  # an edited Corefile's forward counts as the operator's
        before, declared = copy.deepcopy(cluster.objects), self.declared | variables
        if "dns_etchosts" in variables:
            variables["dns_etchosts"] = "".join(f"{to} {name}\n" for name, to in variables["dns_etchosts"].items())
        if cluster.installer == "kubespray":  # its inventory always has all of them
            variables = self._all_of(declared) | variables
            variables["nodelocaldns_external_zones"] = variables["coredns_external_zones"]
        done = cluster.run(**variables)
        assert done.passed, done.log
        assert bool(drift(done)) == (cluster.objects != before)
        if cluster.objects != before:
            self.history.append((before, copy.deepcopy(cluster.objects), self.declared))
        self.declared = declared
        self._check_routes()
        again = cluster.audit(**variables)
        assert (drift(again), again.report["changes"]) == ([], [])

    def _all_of(self, declared):
        records = "".join(f"{to} {name}\n" for name, to in declared.get("dns_etchosts", {}).items())
        upstreams = (
            {"upstream_dns_servers": declared["upstream_dns_servers"]} if declared.get("upstream_dns_servers") else {}
        )
        return {
            "coredns_external_zones": declared.get("coredns_external_zones", []),
            "dns_etchosts": records,
            **upstreams,
        }

    @precondition(lambda self: self.cluster.installer != "rke2")  # its Corefile is rendered, and keeps no edit
    @rule(kind=st.sampled_from(["comment", "line", "block"]))
    def edit_by_hand(self, kind):
        number, is_k3s = len(self.by_hand), self.cluster.installer == "k3s"
        text = {
            "comment": f"    # ticket {number}\n",
            "line": f"    rewrite name from{number}.example to.example\n",
            "block": f"hand{number}.example:53 {{\n    forward . {BY_HAND}\n}}\n",
        }[kind]
        data = self.cluster.data("coredns-custom" if is_k3s else "coredns")
        if is_k3s:
            data[f"{number}.{'server' if kind == 'block' else 'override'}"] = text
        elif kind == "block":
            data["Corefile"] += text
        else:
            head, key, rest = f"\n{data['Corefile']}".partition("\n.:53 {\n")
            data["Corefile"] = (head + key + text + rest)[1:]
        self.by_hand.append(text)

    @precondition(lambda self: self.history)
    @rule()
    def undo(self):
        """As a rollback does it for each field of an object that the run has set."""
        before, after, declared = self.history.pop()
        objects = copy.deepcopy(self.cluster.objects)
        try:
            for key, found in after.items():
                objects[key] = _undone(before.get(key), found, objects[key])
        except Conflict:  # a rollback refuses
            self.history.clear()
            return
        self.cluster.objects, self.declared = {key: found for key, found in objects.items() if found}, declared
        self._check_routes()

    def _check_routes(self):
        assert [text for text in self.by_hand if text not in self.cluster.texts()] == []
        zones = self.declared.get("coredns_external_zones", [])
        servers = {zone: set(item["nameservers"]) for item in zones for zone in item["zones"]}
        records = self.declared.get("dns_etchosts", {})
        outside = set(self.declared.get("upstream_dns_servers") or [NODES_OWN] * bool(self.cluster.fleet.hosts))
        names = [*NAMES, "x.in.a.example", "x.b.example"]
        for name, found in zip(names, self.cluster.routes(*names), strict=True):
            zone = max((zone for zone in servers if f".{name}".endswith(f".{zone}")), key=len, default=None)
            assert found == ({records[name]} if name in records else servers.get(zone, outside)), name
        assert ("cache 7" in self.cluster.texts()) == any(item.get("cache") == 7 for item in zones)
        assert ("name old." in self.cluster.texts()) == any("rewrite" in item for item in zones)


def _undone(before, after, now):
    if before == after:
        return now
    if now == after:
        return before
    if isinstance(after, dict) and isinstance(now, dict):
        fields = {
            key: _undone((before or {}).get(key), after.get(key), now.get(key))
            for key in {*after, *now, *(before or {})}
        }
        kept = {key: value for key, value in fields.items() if value is not None}
        return kept if before or "kind" not in now else now | {"data": kept.get("data", {})}
    if not (isinstance(now, str) and isinstance(after, str)):
        raise Conflict
    return without_change(before, after, now)


TestConvergence = Cluster.TestCase
TestConvergence.settings = settings(quick, max_examples=12, stateful_step_count=7)
