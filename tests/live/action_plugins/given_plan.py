"""Stands in for the roles detect and plan, so that a test can give the role apply any work, a harmful one too."""

import json
from pathlib import Path

from ansible.plugins.action import ActionBase
from ansible_collections.noloop.dns.plugins.plugin_utils.report import output_folder, report_json
from ansible_collections.noloop.dns.plugins.plugin_utils.runtime import slots


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        work = json.loads(Path(self._task.args["path"]).read_text())
        nodes = work.pop("nodes")
        slots.ORDERS.put(work)
        slots.ALL_NODE_ORDERS.put(nodes)
        for host, node in nodes.items():
            slots.NODE_ORDERS[host].put(node)
        slots.PLAY_HOSTS.put(slots.PlayHosts())
        output_folder.write_report(Path(work["output_dir"]), report_json.unfinished(output_folder.now()))
        return {}
