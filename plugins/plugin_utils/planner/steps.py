"""The order of fixes: what serves the whole cluster comes before what restarts a node."""

from . import corefiles, file_servers, files, order, plugins, workloads
from .converge import converge
from .draft import Draft
from .own_steps import own_steps


def complete(draft: Draft) -> None:
    installer = own_steps(draft.forecast.installer)
    steps = (
        installer.start,
        plugins.fix_plugins,
        converge,
        corefiles.follow_air_gap,
        workloads.fix_policies,
        corefiles.fix_diversion,
        corefiles.fix_forwards,
        corefiles.fix_diversion,  # again, since a wrong upstream may have hidden it
        workloads.fix_policies,  # again, since a forward may now name the pod's own file
        installer.fix_cluster_wide,
        order.fix_order,
        corefiles.fix_shadow,
        files.fix_files,
        files.keep_own_files,
        file_servers.refuse_unused_upstreams,
        workloads.fix_names,
        installer.finish,
    )
    for step in steps:
        step(draft)
        draft.check_again()
