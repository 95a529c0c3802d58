"""The file that a stand-alone kubelet really reads: flags beat drop-ins, which beat the configuration file."""

import re
from collections.abc import Iterable, Sequence

from ...module_utils.node.installers.kubelet_config import meant_key
from ...module_utils.node.snapshot import Flag, Kubelet
from ...module_utils.paths import ETC_RESOLV_CONF
from ..model.addresses import canonical
from ..model.cluster import Ignored, KubeletFile, KubeletSetup
from ..model.documents import load_one, text_at, texts_at
from ..model.errors import InvalidInput
from ..model.messages import Location, message
from ..model.variables import parse_domain

EXTRA_ARGS = "kubelet_config_extra_args"  # the inventory's keys for a KubeletConfiguration
UNKNOWN_FILE = "(unknown)"  # in the place of a path
_DROP_INS_SET_RESOLV_CONF = (1, 32)


def version_of(text: str) -> tuple[int, ...]:
    """An unknown version counts as the newest."""
    match = re.search(r"(\d+)\.(\d+)(?:\.(\d+))?", text)
    return tuple(int(part or 0) for part in match.groups()) if match else (999,)


def read_kubelet(kubelet: Kubelet, installer: str) -> KubeletSetup:
    """`installer` stands for a configured kubelet whose files name none."""
    flags = {flag["name"]: flag["value"] for flag in kubelet["flags"]}
    chosen = KubeletFile(ETC_RESOLV_CONF, message("model.kubelet-default"))
    if kubelet["withheld"]:  # as a flag, so that no installer's prediction takes its place
        chosen = KubeletFile(UNKNOWN_FILE, Location(kubelet["withheld"]), is_flag=True)
    cluster_dns: list[str] = []
    in_config, domain, ignored = None, "", []
    for excerpt in kubelet["configs"]:
        path = excerpt["path"]
        config = load_one(excerpt["text"], path)
        is_drop_in = bool(kubelet["drop_in_dir"]) and path.startswith(kubelet["drop_in_dir"].rstrip("/") + "/")
        cluster_dns = texts_at(config, "clusterDNS") or cluster_dns
        domain = parse_domain(text_at(config, "clusterDomain"), path, "clusterDomain") or domain
        ignored += unknown_keys(config, path)
        value = config.get("resolvConf")
        if value is None:
            continue
        if not isinstance(value, str):
            raise InvalidInput(message("input.not-a-path", where=Location(path, field="resolvConf")))
        if is_drop_in and version_of(kubelet["version"]) < _DROP_INS_SET_RESOLV_CONF:
            ignored.append(Ignored(("resolvConf", path), message("model.drop-in-ignored", file=Location(path))))
            continue
        chosen = KubeletFile(value, Location(path, field="resolvConf"))
        in_config = in_config if is_drop_in else value
    next_start = _by_flag(kubelet["flags"]) or chosen
    running = (_by_flag(kubelet["running_flags"]) or chosen) if kubelet["running_flags"] else next_start
    if not (kubelet["configured"] or kubelet["withheld"]):
        return KubeletSetup(kubelet["installer"], next_start=_by_flag(kubelet["flags"]))
    return KubeletSetup(
        installer=kubelet["installer"] or installer,
        running=next_start if running.path == next_start.path else running,
        next_start=next_start,
        in_config=in_config,
        cluster_dns=tuple(map(canonical, flags["cluster-dns"].split(",") if flags.get("cluster-dns") else cluster_dns)),
        domain=parse_domain(flags.get("cluster-domain", ""), message("model.domain-flag")) or domain,
        external_cloud=flags.get("cloud-provider") == "external",
        node_name=flags.get("hostname-override", "").lower(),
        options={name: tuple(value.split(",")) for name, value in flags.items()},
        ignored=tuple(ignored),
    )


def unknown_keys(keys: Iterable[object], source: str) -> list[Ignored]:
    """Each key of a KubeletConfiguration that is meant for DNS, and that the kubelet passes over."""
    return [
        Ignored((key, source), message("model.unknown-key", key=key, where=Location(source), meant=meant))
        for key in map(str, keys)
        if (meant := meant_key(key)) not in ("", key)
    ]


def _by_flag(flags: Sequence[Flag]) -> KubeletFile | None:
    flag = next((flag for flag in reversed(flags) if flag["name"] == "resolv-conf"), None)
    return KubeletFile(flag["value"], Location(flag["source"], field="--resolv-conf"), is_flag=True) if flag else None
