"""An installer's part in making a plan. The defaults suit one that leaves the Corefiles to the planner."""

from collections.abc import Mapping, Sequence

from ..model.cluster import DnsServer
from ..model.exported import Own, Render
from ..model.installer import Installer
from ..model.plan import Setting
from .draft import Draft


class OwnSteps:
    """A further base class for an installer that has steps of its own."""

    def start(self, draft: Draft) -> None:
        """Set aside what an earlier run left, so that it is derived again."""

    def as_declared(self, draft: Draft, server: DnsServer) -> DnsServer | None:
        """With the operator's upstreams, zones and records, if it has a form of its own for those."""
        return None

    def leaves_air_gap_to_next_run(self, draft: Draft) -> bool:
        """Whether it can wait until the installer renders it."""
        return False

    def names_to_unshadow(self, draft: Draft, hidden: Sequence[str]) -> Sequence[str] | None:
        """Those of the hidden names that get a server block each. None frees the whole domain instead."""
        return None

    def fix_cluster_wide(self, draft: Draft) -> None:
        """Fix what one setting for the whole cluster can, before any node is changed."""

    def finish(self, draft: Draft) -> None:
        """Turn the plan into its own settings."""

    def exported_inventory(self, draft: Draft, own: Own, kept: Mapping[str, Setting], render: Render) -> dict[str, str]:
        """Those settings as inventory files: text by path. `kept` is from the last export."""
        return {}


def own_steps(installer: Installer) -> OwnSteps:
    return installer if isinstance(installer, OwnSteps) else OwnSteps()
