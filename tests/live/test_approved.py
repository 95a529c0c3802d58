"""An approved run on running machines."""

import shutil

from plugins.module_utils.paths import UNFINISHED_MARK
from tests.lab.process import wait_for
from tests.live.test_playbooks import kill_with_forks
from tests.live.world import restarts_of


def test_a_killed_run_is_finished_from_another_controller_with_the_same_id(world):
    world.use_local_stubs()
    world.install_dns(ready=False)
    world.play("audit", passes=False)
    approval = {"noloop_approved": world.ansible.report()["plan"]["id"]}

    world.w1.write("/run/double/hangs", "")
    run = world.start("cluster", **approval)
    wait_for(lambda: restarts_of(world.w1) or not run.running, "the canary's restart", 180)
    assert run.running, run.log
    kill_with_forks(run)
    world.w1.run("rm", "/run/double/hangs")
    shutil.rmtree(world.ansible.output_dir)

    world.play("cluster", **approval)
    assert world.ansible.report()["plan"]["id"] != approval["noloop_approved"], "only the rest was left to do"
    assert world.restarts() == {"cp": 1, "w1": 1, "w2": 1}
    assert not world.cp.exists(UNFINISHED_MARK) and world.resolves()
