import pytest
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader

from plugins.lookup.state import LookupModule
from plugins.plugin_utils.model.host_patterns import hosts_in
from plugins.plugin_utils.model.variables import Variables
from plugins.plugin_utils.runtime import slots, store

NAMES = [
    "rack 1",
    "rack 10",
    "rack",
    "1",
    "a:b",
    "a,b",
    "a",
    "b",
    "r*",
    "r[0]",
    "!a",
    "&a",
    "~a",
    "fd00::1",
    "web",
    "all",
]


@pytest.fixture(autouse=True)
def private_store(tmp_path, monkeypatch):
    monkeypatch.setattr(store.constants, "DEFAULT_LOCAL_TMP", str(tmp_path))


def test_a_play_gets_exactly_the_hosts_that_are_meant():
    inventory = InventoryManager(DataLoader(), parse=False)
    inventory.add_group("web")
    for name in NAMES:
        inventory.add_host(name, "web")
    inventory.reconcile_inventory()

    def play(term):
        patterns = LookupModule().run(["hosts", term], {"groups": inventory.get_groups_dict()})
        return [host.name for host in inventory.get_hosts(patterns)]

    for name in NAMES:
        slots.PLAY_HOSTS.put(slots.PlayHosts(busy=[name]))
        assert play("busy") == [name]
    assert play("all") == NAMES and play("again") == []


@pytest.mark.parametrize(
    ("value", "hosts"),
    [
        ("rack 1", ["rack 1"]),
        ("rack 1, a b", ["rack 1", "a", "b"]),
        (["a,b", "rack 10", 1], ["a,b", "rack 10", "1"]),
        ('["rack 1"]', ["rack 1"]),
        ("b,a,", ["b", "a"]),
    ],
)
def test_a_list_of_hosts_keeps_a_name_whole(value, hosts):
    assert hosts_in(Variables({"hosts": value}), "hosts", NAMES) == hosts
