from plugins.plugin_utils.runtime.apply.state import Node, tell_apart


def test_only_hosts_that_share_a_name_go_by_their_inventory_names():
    names = {"a": "localhost", "b": "localhost", "c": "worker", "down": "", "gone": ""}
    nodes = [Node(host, name=name) for host, name in names.items()]
    tell_apart(nodes)
    assert [node.name for node in nodes] == ["a", "b", "worker", "", ""]
