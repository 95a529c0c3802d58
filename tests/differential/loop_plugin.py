"""Whether CoreDNS's own `loop` plugin notices a loop, for comparison."""

import time

from tests.differential.stage import StartError

_SECONDS = 33  # the plugin gives up after 30 s, and its last probe may wait 2 s


def catches(stage, cluster, corefiles):
    """Start the cluster once with `loop` in every block. It counts if any pod reports a loop."""
    try:
        stage.start(cluster, corefiles)
        deadline = time.monotonic() + _SECONDS
        while time.monotonic() < deadline and not _reported(stage):
            time.sleep(1)
        return _reported(stage)
    except StartError:
        if _reported(stage):
            return True
        raise
    finally:
        stage.stop()


def _reported(stage):
    return any("plugin/loop: Loop" in server.daemon.log for server in stage.running("coredns", "node-cache"))
