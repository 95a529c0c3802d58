from plugins.module_utils.repair.cluster.preflight import other_names

NODES = {"w1.corp.example": {"status": {"nodeInfo": {"machineID": "machine", "bootID": "boot"}}}}


def test_a_name_that_only_an_earlier_plan_gave_does_not_keep_a_host_from_its_node():
    assert other_names(NODES, {"w1.corp.example": [], "w1": ["machine", "boot"]}) == {"w1": "w1.corp.example"}


def test_a_clone_with_the_same_machine_id_is_not_taken_for_the_node():
    assert other_names(NODES, {"w2": ["machine", "another boot"]}) == {}
