import multiprocessing

import pytest
from ansible.parsing.dataloader import DataLoader

from plugins.plugin_utils.runtime import store
from plugins.plugin_utils.runtime.slots import Planned
from plugins.plugin_utils.runtime.store import Lifetime, PerHost, Slot


@pytest.fixture(autouse=True)
def private_store(tmp_path, monkeypatch):
    monkeypatch.setattr(store.constants, "DEFAULT_LOCAL_TMP", str(tmp_path))


def test_a_value_comes_back_as_its_own_type():
    slot = Slot("planned", Lifetime.SURVEY)
    assert slot.get() is None
    with pytest.raises(LookupError, match="planned"):
        slot.require()
    slot.put(Planned({"long": "x" * 10_000}, [], []))
    slot.put(Planned({}, ["a"], []))
    assert slot.require() == Planned({}, ["a"], [])
    slot.forget()
    assert slot.get() is None


@pytest.mark.parametrize("ended", Lifetime)
def test_the_end_of_a_lifetime_takes_only_its_own_state(ended):
    slots = [PerHost("seen", lifetime)["cp1"] for lifetime in Lifetime]
    for slot in slots:
        slot.put(True)
    ended.end()
    assert [slot.lifetime for slot in slots if slot.get() is None] == [ended]


def test_each_host_has_its_own_slot_whatever_its_name():
    slots, hosts = PerHost("name", Lifetime.SURVEY), ["", ".", "..", "a/b", "a%2Fb", "fd00::1", "rack 1"]
    for host in hosts:
        slots[host].put(host)
    assert [slots[host].require() for host in hosts] == hosts


def test_ansibles_types_come_back_plain():
    slot = Slot("loaded", Lifetime.SURVEY)
    slot.put(DataLoader().load("key: [!unsafe '{{ a }}', text, 1]"))
    value = slot.require()
    assert value == {"key": ["{{ a }}", "text", 1]}
    assert [type(one) for one in (value, *value, value["key"], *value["key"])] == [dict, str, list, str, str, int]


def test_a_reader_never_sees_half_a_value():
    slot, values = Slot("shared", Lifetime.SURVEY), [[letter * n for n in range(600)] for letter in "ab"]
    slot.put(values[0])

    def write(value):
        for _ in range(100):
            slot.put(value)

    writers = [multiprocessing.get_context("fork").Process(target=write, args=(value,)) for value in values]
    for writer in writers:
        writer.start()
    while any(writer.is_alive() for writer in writers):
        assert slot.get() in values
    assert [writer.exitcode for writer in writers] == [0, 0]
