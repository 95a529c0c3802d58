"""Objects that the cluster never gets as they stand: encrypted, redacted, or with a variable to be filled in."""

import base64
import re
from collections.abc import Iterable
from dataclasses import replace

from ..model.documents import dig, mapping_at, text_at
from ..model.errors import InvalidInput
from ..model.messages import Location, message
from ..model.objects import KubeObject
from ..model.values import has_only_open_words
from .faulty_files import Salvage
from .kinds import EDITABLE
from .other_files import RENDER, Gap, bears_on_dns
from .workloads import KINDS, is_awaited

ENCRYPTED = "EncryptedSecret"  # the kind under which releases find that their values are encrypted
_KEY = re.compile(r"[\w.-]+/[\w.:-]*")
_PLACEHOLDER = re.compile(r"[$%<{*\[]")
_OPEN_VALUE = re.compile(r"^[^#\n]*\$\{[A-Za-z_]|\A\W*(ENC\[|(?i:redacted)\W*\Z|\*+\s*\Z)", re.MULTILINE)
_DNS_SECRET = re.compile(r"cloud.*conf|values")


def finished(objects: Iterable[KubeObject]) -> Salvage:
    """Those that can be checked, and a gap for each of the others."""
    kept, gaps = [], []
    for found in objects:
        if _is_encrypted(found):
            keys = [*mapping_at(found.body, "data"), *mapping_at(found.body, "stringData")]
            kept.append(replace(found, body={"kind": ENCRYPTED, "metadata": found.body.get("metadata"), "keys": keys}))
            gaps.append(_encrypted(found))
        elif gap := _bad_name(found):
            gaps.append(gap)
        elif gap := _open_setting(found):
            kept += [found] if _is_partly_open(found) else []
            gaps.append(gap)
        elif redacted := _redacted_keys(found):
            data = {key: value for key, value in mapping_at(found.body, "data").items() if key not in redacted}
            kept.append(replace(found, body={**found.body, "data": data}))
            gap_text = message("manifests.redacted", object=found.source, keys=map(str, redacted))
            warns = bool(_DNS_SECRET.search(f"{found.name} {redacted}"))
            gaps.append(Gap(gap_text, message("manifests.redacted-fix"), warns))
        else:
            kept.append(found)
            gaps += [_encrypted(found)] if found.kind == "SealedSecret" else []
    return Salvage(kept, gaps)


def _is_encrypted(found: KubeObject) -> bool:
    """SOPS may have encrypted only the data, or every value."""
    if found.kind == "ConfigMap":
        return any(str(value).startswith("ENC[") for value in mapping_at(found.body, "data").values())
    return "sops" in found.body and (found.kind == "Secret" or found.kind.startswith("ENC["))


def _encrypted(found: KubeObject) -> Gap:
    is_secret = found.kind in ("Secret", "SealedSecret")
    gap = message("manifests.encrypted-secret" if is_secret else "manifests.encrypted", line=found.line)
    return Gap(gap, message("manifests.encrypted-fix"), not is_secret and _bears_on_dns(found))


def _bad_name(found: KubeObject) -> Gap | None:
    if _KEY.fullmatch(found.key) or not (found.kind in EDITABLE or "://" in found.key):
        return None
    gap = message("manifests.bad-name", kind=found.kind, value=found.key)
    if _PLACEHOLDER.search(found.key):
        return Gap(gap, RENDER, _bears_on_dns(found))
    if _bears_on_dns(found):
        raise InvalidInput(message("manifests.refused", where=Location(found.path, line=found.line), gap=gap))
    return Gap(gap, message("manifests.broken-fix"))


def _open_setting(found: KubeObject) -> Gap | None:
    settings = {
        "Corefile": found.data("Corefile"),
        "dnsPolicy": text_at(found.pod_spec, "dnsPolicy"),
        "clusterDomain": text_at(found.body, "clusterDomain"),
        "networking": str(dig(found.body, "networking")) if found.kind == "ClusterConfiguration" else "",
    }
    for name, value in settings.items():
        if _OPEN_VALUE.search(value):
            return Gap(message("manifests.open-setting", object=found.source, setting=name), RENDER, warns=True)
    return None


def _is_partly_open(found: KubeObject) -> bool:
    """A Corefile that Flux deploys with a variable whose value is encrypted or kept elsewhere."""
    corefile = found.data("Corefile")
    return bool(found.origin) and "${" in corefile and has_only_open_words(corefile)


def _redacted_keys(found: KubeObject) -> list[str]:
    data = mapping_at(found.body, "data") if found.kind == "Secret" else {}
    return [key for key in data if not _is_base64(text_at(data, key))]


def _is_base64(text: str) -> bool:
    try:
        base64.b64decode("".join(text.split()), validate=True)
    except ValueError:
        return False
    return text.upper() != "REDACTED"  # which happens to be base64


def _bears_on_dns(found: KubeObject) -> bool:
    return bears_on_dns(str(found.body)) or (found.kind in KINDS and is_awaited(found))
