"""Action plugin: one step of detecting and planning."""

from ..plugin_utils.runtime.adapter import StepAction
from ..plugin_utils.runtime.gathering import begin, locate_api, read_cluster, read_node
from ..plugin_utils.runtime.planning import close, plan


class ActionModule(StepAction):
    steps = {step.__name__: step for step in (begin, read_node, locate_api, read_cluster, plan, close)}  # noqa: RUF012
