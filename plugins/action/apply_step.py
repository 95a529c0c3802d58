"""Action plugin: one step of applying, verifying or rolling back. roles/apply/tasks has their order."""

from functools import partial

from ..plugin_utils.runtime.bytecode import cached_bytecode

with cached_bytecode():
    from ..plugin_utils.runtime.adapter import StepAction
    from ..plugin_utils.runtime.apply import ending, on_cluster, on_controller, on_dns, on_nodes
    from ..plugin_utils.runtime.apply.step import once, per_host


class ActionModule(StepAction):
    steps = {  # noqa: RUF012
        "begin": on_controller.begin,
        "inspect_node": per_host(on_nodes.inspect),
        "choose_hosts": once(on_controller.choose_hosts),
        "preflight": once(on_controller.decide),
        "lock_cluster": once(on_cluster.lock),
        "lock_node": per_host(on_nodes.lock),
        "read_before": once(on_dns.read_before),
        "ask_before": once(on_dns.ask_before),
        "expect_before": once(on_dns.expect_before),
        "record": once(on_cluster.record),
        "go_first": once(on_cluster.go_first),
        "write": per_host(on_nodes.write),
        "hold_for_canary": once(partial(on_cluster.hold, for_canary=True)),
        "restart_canary": per_host(partial(on_nodes.restart, "canary")),
        "restart_worker": per_host(partial(on_nodes.restart, "worker")),
        "hold_endpoints": once(partial(on_cluster.hold, for_canary=False)),
        "restart_dns_worker": per_host(partial(on_nodes.restart, "dns_worker")),
        "restart_control_plane": per_host(partial(on_nodes.restart, "control_plane")),
        "await_nodes": once(on_cluster.await_nodes),
        "rejoin": once(on_cluster.rejoin),
        "release_endpoints": once(on_cluster.release),
        "patch": once(on_cluster.patch),
        "roll": once(on_cluster.roll),
        "read_after": once(on_dns.read_after),
        "ask_after": once(on_dns.ask_after),
        "expect_after": once(on_dns.expect_after),
        "keep_or_undo": once(on_controller.keep_or_undo),
        "close_node": per_host(on_nodes.close),
        "close_cluster": once(on_cluster.close),
        "finish": once(ending.finish),
        "end": ending.end,
    }
