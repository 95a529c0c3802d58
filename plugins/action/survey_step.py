"""Action plugin: one step of detecting, planning or explaining."""

from ..plugin_utils.runtime.adapter import StepAction
from ..plugin_utils.runtime.explaining import check_question, explain, look_up, predict
from ..plugin_utils.runtime.gathering import begin, locate_api, read_cluster, read_node
from ..plugin_utils.runtime.planning import close, plan

_STEPS = (begin, read_node, locate_api, read_cluster, plan, close, check_question, predict, look_up, explain)


class ActionModule(StepAction):
    steps = {step.__name__: step for step in _STEPS}  # noqa: RUF012
