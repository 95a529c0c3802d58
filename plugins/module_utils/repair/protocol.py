"""The messages of a repair: what the controller asks of a node or of the cluster in each step, and the replies."""

from __future__ import annotations

from typing import Any, TypedDict, Union

from ..kube.objects import Object, Ref
from ..node.snapshot import MayBeMarked

FIRST, STATIC_POD, LAST = "first", "static-pod", "last"  # the stages of a node's writes
HIDDEN = "<hidden>"  # in a diff, what could be a secret


class LockOwner(TypedDict):
    """One ansible-playbook process."""

    controller: str  # its host name, for people
    machine: str  # tells apart the places where `pid` has a meaning
    pid: int
    started: str


class Reroute(TypedDict):
    """What a plan does to some names, in the words of its report."""

    names: str  # with their client
    before: str
    after: str


class RunMark(TypedDict):
    began: int  # in milliseconds since 1970. All journals that the run wrote to have the same
    verified: bool  # if not, a failed verification may undo it
    several: bool  # it stands for this run and earlier ones, which can be undone only together


class Terms(TypedDict):
    holder: LockOwner
    dead: list[LockOwner]  # whose locks may be taken over
    lock_seconds: int
    timeout: int  # of each health gate
    settle: float  # for how long a thing must stay healthy
    reconnect: float  # how long the nodes' proxies need after an API server's restart
    since_api_restart: float | None  # the seconds since this run last restarted one
    undo: str  # "" to apply; else "all", "last", or "latest" for what is not verified
    run: int  # when this run began; for "last", the run to undo
    keep_edits: bool  # an undo skips what others have edited, instead of refusing
    patch_owned: bool  # also an object that Helm, Argo CD, Flux or an operator owns may be patched
    cured: list[str]
    reroutes: list[Reroute]
    broken_before: bool


class Cause(TypedDict, total=False):
    gate: bool  # something did not become healthy after the change
    nodes: list[str]  # those that did not
    edited: bool  # an undo met somebody's edit
    changed_file: str  # it is not as it was read
    reverted: bool  # an object's owner took the change back
    holder: LockOwner  # of the lock that is in the way
    down: bool  # the API server does not answer
    lost: bool  # nobody knows how far the step came


class Stopped(Cause):
    """The reply of any step that could not go on."""

    stopped: str  # why, for the operator


class Stop(Exception):
    def __init__(self, message: str, cause: Cause | None = None) -> None:
        super().__init__(message)
        self.reply: Stopped = {"stopped": message, **(cause or Cause())}


def edited_meanwhile(path: str) -> Stop:
    message = f"{path} has been changed since it was read; run again to plan with that change"
    return Stop(message, Cause(changed_file=path))


def claim(found: LockOwner | None, seconds_left: float, terms: Terms, what: str) -> None:
    """Raises Stop if the lock is another's who may still be at work."""
    if found and found != terms["holder"] and found not in terms["dead"] and seconds_left > 0:
        raise Stop(
            f"another run (process {found['pid']} on {found['controller']}) holds the lock on {what};"
            f" if that run is dead, its lock expires in {round(seconds_left)} seconds",
            Cause(holder=found),
        )


class Done(TypedDict, total=False):
    """The reply of each step that has none of its own below."""

    notes: list[str]


class JournalState(TypedDict):
    has_journal: bool  # for an undo of the "last" run: one with that run
    unfinished: bool
    unverified: bool
    broken_before: bool
    last_run: RunMark | None
    cured: list[str]  # from here on: of the runs that the undo takes back
    reroutes: list[tuple[int, list[Reroute]]]  # with when each began


class NodeWanted(MayBeMarked):
    edits: list[Edit]
    static_pod_edits: list[Edit]
    service: str
    restart: bool


class NodeRequest(TypedDict):
    root: str
    terms: Terms
    wanted: NodeWanted | None  # None for a run that leaves the node's files alone


class NodeCloseRequest(NodeRequest):
    written: dict[str, str]  # digests by path. The journal stays open if something has changed one of them again
    finished: bool  # nothing more is to be done
    verified: bool  # and no failed verification may undo it later


class Write(TypedDict):
    path: str
    old: str  # digests; "" stands for no file
    new: str
    stage: str  # FIRST; STATIC_POD, one node at a time; or LAST, after those and the restart


class FileChange(Write):
    diff: list[tuple[str, str]]  # before and after, for each edit


class NodeInspection(JournalState, Done):
    files: list[FileChange]
    restart: str  # the unit whose restart is due, or ""
    will_restart: bool  # False for a unit that is stopped
    was_healthy: bool
    begun: bool  # an earlier run has restarted it
    static_pods: list[str]
    may_restart_for: list[str]  # the static pods that may need a restart of the kubelet
    takes_api: bool  # the node's API server will be away for a while
    serves_api: bool  # told only to a rollback
    kubeconfig: str
    hostname: str
    machine_ids: list[str]


class Restarted(Done):
    began: float  # by the node's clock


class ObjectOrder(Ref):
    """A change to one live object. Objects that were assumed, or read from files, never get one."""

    role: str  # "kubelet", "coredns" or "occm": the role that applies it
    resource_version: str  # as it was read; "" if the object is to be created
    generation: int  # its metadata.generation, or 0: while that holds, only the status has moved resource_version
    patch: dict[str, Any]  # a JSON merge patch
    owner: str  # who may put the old value back, such as "Helm release kube-system/occm"; or ""


class DnsServerOrder(TypedDict):
    """CoreDNS or the node cache, whose pods may have to be recreated."""

    program: str  # "coredns" or "node-cache"
    kind: str  # of its workload; "" if that was not read
    namespace: str
    name: str
    config_map: str
    corefile: str  # under the plan
    corefile_changes: bool
    reloads: bool  # its present Corefile has the reload plugin
    reads_resolv_conf: bool  # under the plan it forwards to the pod's copy of the kubelet's resolvConf file
    stale_pods: list[str]  # names of the pods whose copy differs from the plan's file, where that matters


class IdleOrder(TypedDict):
    """A cloud controller, and those of its pods that run without their node controller."""

    kind: str
    namespace: str
    name: str
    pods: list[str]


class ClusterWanted(TypedDict):
    roles: list[str]  # whose steps this run takes
    objects: list[ObjectOrder]
    dns_servers: list[DnsServerOrder]
    idle: list[IdleOrder]
    changed_nodes: list[str]  # whose pods get another resolv.conf from now on
    unchecked_nodes: list[str]  # whose kubelet may hand a new pod a resolv.conf that loops
    names: list[str]  # that a new pod must resolve if the old one does; none where pods can't be asked


class ClusterRequest(TypedDict):
    kubeconfig: str
    context: str  # "" for its current one
    terms: Terms
    wanted: ClusterWanted


class HoldRequest(ClusterRequest):
    restarting: list[str]  # the nodes whose kubelet will restart


class InspectRequest(HoldRequest):
    nodes: dict[str, list[str]]  # see require_same_cluster
    writes: bool  # the run changes nodes, even if it changes no object


class AwaitRequest(ClusterRequest):
    restarted: dict[str, float]  # each node's `began`


class ClusterCloseRequest(ClusterRequest):
    finished: bool
    verified: bool
    releases: bool  # a failure may have kept the run from "release_endpoints"


class Patch(TypedDict):
    target: Ref
    fields: Object  # a JSON merge patch
    old: Object  # what the object had there
    fingerprint: str  # of the object that the patch is meant for; "" if it is to be created
    delete: bool
    available: int  # a workload's available pods before the patch
    role: str
    owner: str


class Reversion(TypedDict):
    message: str
    owner: str


class ClusterInspection(JournalState, Done):
    patches: list[Patch]  # those that are not made yet
    pods: dict[str, list[str]]  # to be recreated, by workload
    at_risk: dict[str, list[str]]  # see endpoints.to_hold
    holding: bool  # an earlier run still holds a Service's endpoints
    has_steps: bool
    reverted: list[Reversion]  # of an earlier run's changes
    api_servers: int
    ready_nodes: list[str]
    renamed: dict[str, str]  # see preflight.other_names


class Recreated(Done):
    recreated: list[str]


class ServerState(TypedDict):
    name: str
    addresses: dict[str, str]  # of its ready pods, by name
    troubles: list[str]  # of the others
    scheduled: bool


class Checked(TypedDict):
    differences: list[str]  # from the plan
    servers: list[ServerState]


NodeReply = Union[Stopped, NodeInspection, Restarted, Done]
ClusterReply = Union[Stopped, ClusterInspection, Recreated, Checked, Done]


class _Target(TypedDict):
    op: str
    path: str


class Edit(_Target, total=False):
    """One change. Applying it twice gives the same bytes as applying it once.

    op "write"  The whole file gets `content`.
    op "flag"   The kubelet gets `--name=value` through `variable` of the environment file `path`, or through a
                systemd drop-in if `variable` is "". The variable's other flags stay, inherited ones too.
    op "yaml"   The mapping key at `keys` in a YAML or JSON file gets `value`. All other bytes stay.
    """

    digest: str  # SHA-256 of the file when it was read, or "" if it was missing; without the key, anything goes
    content: str
    variable: str
    name: str
    keys: list[str]
    value: Any


class EditError(Exception):
    """An edit can't be made safely. The message names the file and the cause, and quotes nothing from it."""
