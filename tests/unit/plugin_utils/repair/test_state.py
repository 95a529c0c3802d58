from plugins.plugin_utils.runtime.apply.state import Node, tell_apart


def test_only_hosts_that_share_a_name_get_one_that_no_node_can_have():
    names = {"a": "localhost", "b": "localhost", "c": "worker", "down": "", "gone": ""}
    nodes = [Node(host, name=name) for host, name in names.items()]
    tell_apart(nodes)
    assert [node.name for node in nodes] == ["host a", "host b", "worker", "", ""]
