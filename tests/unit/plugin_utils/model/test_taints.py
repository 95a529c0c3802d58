import pytest

from plugins.plugin_utils.model.taints import taints_of, tolerates, tolerations_in


@pytest.mark.parametrize(
    ("tainted", "tolerated", "matches"), [("GPU", "GPU", True), ("GPU", "gpu", False), (True, "true", True)]
)
def test_values_must_be_equal_to_the_letter(tainted, tolerated, matches):
    (taint,) = taints_of({"spec": {"taints": [{"key": "use", "value": tainted}]}})
    assert tolerates(tolerations_in([{"key": "use", "value": tolerated}]), taint) is matches
