"""A plan in the making. After each step it is checked again, and the next step fixes what remains."""

from copy import deepcopy
from functools import cached_property

from ...module_utils.repair.protocol import IdleOrder
from ..checks.lints.idle import IDLE, idle_controllers
from ..checks.registry import check
from ..model.cluster import Cluster
from ..model.findings import Blame, Finding
from ..model.installer import Installer
from ..model.messages import Message
from ..model.plan import Plan
from ..model.selectors import accept, selected
from ..model.variables import Variables
from ..reading.settings import UPSTREAMS, read_upstreams
from ..trace.forecast import Forecast


class Draft:
    def __init__(self, cluster: Cluster, installer: Installer, with_export: Variables | None = None) -> None:
        """`with_export` is the inventory as it stands, if `cluster` was read without the exported variables."""
        self.cluster = cluster
        self.with_export = given = with_export or cluster.facts.variables
        self.exported_upstreams = read_upstreams(given) if given.is_exported(UPSTREAMS) else ()
        self.plan = Plan()
        self.obstacles: list[Finding] = []  # why a fix is not possible
        self.notices: list[Finding] = []  # warnings that hold with the finished plan
        self.found = self.forecast = Forecast(cluster, installer)
        self.first_verdict = self._verdict = check(self.forecast)
        self._checked = Plan()

    def check_again(self) -> None:
        if self.plan != self._checked:
            self._checked = deepcopy(self.plan)
            self.forecast = Forecast(self.cluster, self.found.installer, self.plan)
            self._verdict = check(self.forecast)

    @property
    def findings(self) -> list[Finding]:
        """Those that remain under the plan. A refusal must not stop the installer's run that brings the fix."""
        gone = {"stale-dns-pod", IDLE}  # their pods are recreated
        lasting = {finding.code for moment, finding in self._verdict if moment == "installed"}
        gone |= self.forecast.installer.cleared_by_next_run - lasting
        return [*(finding for _, finding in self._verdict if finding.code not in gone), *self.obstacles]

    @cached_property
    def idle(self) -> dict[str, IdleOrder]:
        """The cloud controllers to restart, by namespace/name."""
        found = idle_controllers(self.cluster.facts.objects)
        return {blame.subject: found[blame.subject] for blame in self.blames("idle", at_first=True)}

    @cached_property
    def names_left_to_files(self) -> list[str]:
        """Those that still reach the kubelets' resolvConf files after a repair, by a Corefile that it can't change."""
        cluster, exported = self.cluster, self.exported_upstreams
        read = [forward for server in cluster.servers if server.config_map for forward in server.router.forwards]
        is_fixed = exported or (read and not any(forward.reads_resolv_conf for forward in read))  # so may the rest be
        beyond_reach = (server for server in cluster.servers if not server.live and (server.config_map or not is_fixed))
        reads_files = any(forward.reads_resolv_conf for server in beyond_reach for forward in server.router.forwards)
        has_file_fix = cluster.unread or not cluster.facts.settings.air_gapped
        return list(self.found.now.names_to_files) if reads_files and has_file_fix else []

    def blames(self, kind: str, moment: str = "", at_first: bool = False, of_unread: bool = False) -> list[Blame]:
        """What errors, and warnings that the operator wants fixed, point at. Accepted findings don't count."""
        verdict = self.first_verdict if at_first else self._verdict
        found = (
            finding
            for at, finding in verdict
            if finding.blames and (not moment or moment == (at or finding.moments[0]))
        )
        blames = (
            blame
            for finding in found
            for blame in finding.blames
            if blame.kind == kind and self._is_wanted(finding, kind)
        )
        unread = {node.name for node in self.cluster.hosts if not node.read}
        return [blame for blame in dict.fromkeys(blames) if (blame.subject in unread) == of_unread]

    def _is_wanted(self, finding: Finding, kind: str) -> bool:
        if finding.fatal or finding.accepted is not None:
            return finding.fatal
        is_asked_for = kind == "search" or finding.code == "config-drift"
        return is_asked_for or selected(finding, self.cluster.facts.settings.repairs) is not None

    def refuse(self, finding: Finding) -> None:
        self.obstacles.append(accept(finding, self.cluster.facts.settings.acceptances))

    def block(self, why: Message, fix: Message, *hosts: str, subject: tuple[str, ...]) -> None:
        self.obstacles.append(Finding("change-blocked", why, fix, hosts, moments=("now",), subject=subject))
