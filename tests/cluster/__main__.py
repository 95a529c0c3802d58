"""`make test-cluster`: one scenario at a time, each in a process of its own, and each result on disk at once.

Without names it runs those that have not yet passed on this commit, so it goes on where it was interrupted.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
_PYTEST = (sys.executable, "-m", "pytest")
_TIMEOUT = ("timeout", "--foreground", "--signal=INT", "--kill-after=5m", "45m")


def scenarios() -> dict[str, str]:
    """By name: each class of tests, and each file that has no class."""
    listing = _output(*_PYTEST, "--collect-only", "-q", "tests/cluster")
    targets = dict.fromkeys(re.findall(r"(?m)^(tests/cluster/\w+\.py(?:::Test\w+)?)::test", listing))
    words = {target: re.split(r"/test_|::Test", target.removesuffix(".py"))[-1] for target in targets}
    return {re.sub(r"_|(?<=[a-z])(?=[A-Z])", "-", word).lower(): target for target, word in words.items()}


def _output(*command: str) -> str:
    return subprocess.run(command, cwd=REPOSITORY, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


def _recorded(folder: Path, name: str) -> dict:
    path = folder / f"{name}.json"
    return json.loads(path.read_text()) if path.exists() else {"result": "not run", "commit": "", "seconds": 0}


def _record(folder: Path, name: str, **entry: object) -> None:
    with (draft := folder / f"{name}.new").open("w") as file:
        print(json.dumps(entry), file=file, flush=True)
        os.fsync(file.fileno())
    draft.replace(folder / f"{name}.json")
    os.sync()  # the machine may go down in the next scenario


def run(folder: Path, name: str, target: str, commit: str, options: list[str]) -> None:
    print(f"{name}: running, with its log in {folder / name}.log", flush=True)
    _record(folder, name, result="interrupted", commit=commit, seconds=0)
    started = time.monotonic()
    with (folder / f"{name}.log").open("w") as log:
        command = [*_TIMEOUT, *_PYTEST, "-v", *options, target]
        status = subprocess.run(command, cwd=REPOSITORY, stdout=log, stderr=log, check=False).returncode
    result = "failed" if status else "passed in part" if options else "passed"
    _record(folder, name, result=result, commit=commit, seconds=round(time.monotonic() - started))


def main() -> int:
    known = scenarios()
    parser = argparse.ArgumentParser(prog="python -m tests.cluster", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SCENARIO", help=f"of {', '.join(known)}; or `list`, to run none")
    parser.add_argument("--results", type=Path, default=REPOSITORY / "build/cluster")
    parser.add_argument("--pytest", nargs=argparse.REMAINDER, default=[], help="options for pytest")
    options = parser.parse_args()
    if unknown := sorted(set(options.names) - {*known, "list"}):
        parser.error(f"no scenario {', '.join(unknown)}; there are {', '.join(known)}")
    folder, commit = options.results, _output("git", "describe", "--always", "--dirty", "--exclude=*")
    folder.mkdir(parents=True, exist_ok=True)

    def is_proven(name: str) -> bool:
        entry = _recorded(folder, name)
        return (entry["result"], entry["commit"]) == ("passed", commit) and not commit.endswith("-dirty")

    chosen = [name for name in known if (name in options.names if options.names else not is_proven(name))]
    for name in chosen:
        run(folder, name, known[name], commit, options.pytest)
    for name in known:
        print("{name:30} {result:15} {seconds:5} s  {commit}".format(name=name, **_recorded(folder, name)))
    return int(any(not _recorded(folder, name)["result"].startswith("passed") for name in chosen))


if __name__ == "__main__":
    sys.exit(main())
