"""The server blocks that repairs have added to a Corefile, by the cluster's journal. Release 0.2.0 marked none."""

from __future__ import annotations

import json
import re

from .objects import Object, dig

_KEYS = re.compile(r"^([\w./:-][\w./: -]*) \{\r?\n\s+errors\s", re.MULTILINE)  # a mark would come first


def added_blocks(journal: Object | None) -> dict[str, str]:
    """Under "added.NAMESPACE.NAME" of each ConfigMap, a line with the keys of each block. No more leaves the host."""
    try:
        whole = json.loads(dig(journal, "data", "journal.json") or "{}")
        entries = [*whole.get("settled", ()), *whole.get("latest", ())]  # of format 1
        entries += [entry for run in whole.get("runs", ()) for entry in run["entries"]]
        changes = [entry for entry in entries if entry["about"].get("field") == ["data", "Corefile"]]
        added: dict[str, str] = {}
        for entry in changes:
            target = entry["about"]["target"]
            name, old = f"added.{target['namespace']}.{target['name']}", (entry["before"] or "").split()
            for keys in _KEYS.findall(entry["after"] or ""):
                if keys.split()[0] not in old:
                    added[name] = f"{added.get(name, '')}{keys}\n"
    except (ValueError, KeyError, TypeError, AttributeError):  # a repair reports a damaged journal, and stops
        return {}
    return added
