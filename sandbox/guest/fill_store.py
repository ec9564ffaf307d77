"""Answers one question about conda-forge in the shared store. Only a builder runs this, never a job's sandbox.

answers/KEY.json     a package's versions, or the prefix that meets a request
downloads/           the channel's index and the unpacked packages
root/PREFIX          an installed prefix, which appears whole and never changes
"""

import asyncio
import fcntl
import hashlib
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from rattler import Gateway, MatchSpec, RepoDataRecord, Subdir, VirtualPackage, install, solve
from rattler.exceptions import InvalidMatchSpecError, SolverError

STORE = Path("/.agent-fix/store")
DOWNLOADS = STORE / "downloads"
PREFIXES = "/opt/toolchains"
CHANNELS = [os.environ["CONDA_CHANNEL"]]

Json = dict[str, Any]


@contextmanager
def locked(name: str) -> Iterator[None]:
    with (STORE / "locks" / name).open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


async def list_versions(name: str) -> Json:
    platforms = [Subdir.current(), Subdir("noarch")]
    sources = await Gateway(cache_dir=DOWNLOADS).query(CHANNELS, platforms, [name], recursive=False)
    builds = [(record.version, record.timestamp) for records in sources for record in records]
    first: dict[str, str | None] = {}
    for version, built in sorted(builds, key=lambda build: (build[0], build[1].timestamp() if build[1] else 0)):
        first.setdefault(str(version), built.isoformat() if built else None)
    return {"versions": [{"version": version, "publishedAt": built} for version, built in first.items()]}


async def install_prefix(name: str, records: list[RepoDataRecord]) -> Path:
    target = STORE / f"root{PREFIXES}" / name
    with locked(name):
        if not target.exists():
            draft = STORE / "drafts" / name
            shutil.rmtree(draft, ignore_errors=True)
            await install(
                records,
                draft,
                cache_dir=DOWNLOADS,
                alternative_target_prefix=f"{PREFIXES}/{name}",
                # A package's scripts could write the whole store.
                execute_link_scripts=False,
                show_progress=False,
            )
            subprocess.run(["sync", "--file-system", draft], check=True)
            draft.rename(target)
    return target


async def provide(question: Json) -> Json:
    try:
        specs = [MatchSpec(spec) for spec in question["specs"]]
        records = await solve(
            CHANNELS,
            specs,
            gateway=Gateway(cache_dir=DOWNLOADS),
            virtual_packages=VirtualPackage.detect(),
            exclude_newer=datetime.fromisoformat(question["asOf"]) if question.get("asOf") else None,
            timestamp_policy="allow-missing",
        )
    except (InvalidMatchSpecError, SolverError) as error:
        return {"missing": str(error)[:1000]}
    wanted = [record for spec in specs for record in records if spec.matches(record)]
    if question.get("withoutDependencies"):
        records = wanted
    contents = hashlib.sha256(" ".join(sorted(record.url for record in records)).encode()).hexdigest()
    name = f"{wanted[0].name.normalized}-{wanted[0].version}-{contents[:10]}"
    target = await install_prefix(name, records)
    variables = [json.loads(file.read_text()) for file in sorted(target.glob("etc/conda/env_vars.d/*.json"))]
    return {
        "prefix": f"{PREFIXES}/{name}",
        "versions": {record.name.normalized: str(record.version) for record in records},
        "env": {key: str(value) for group in variables for key, value in group.items()},
    }


async def main(key: str, question: Json) -> None:
    for folder in ["answers", "drafts", "locks", f"root{PREFIXES}"]:
        (STORE / folder).mkdir(parents=True, exist_ok=True)
    asked_at = time.time()
    file = STORE / "answers" / f"{key}.json"
    with locked(key):
        if file.exists() and file.stat().st_mtime >= asked_at:
            return
        answer = await (list_versions(question["name"]) if "name" in question else provide(question))
        draft = STORE / "drafts" / key
        draft.write_text(json.dumps({"answeredAt": time.time() * 1000, "answer": answer}))
        draft.rename(file)


asyncio.run(main(sys.argv[1], json.loads(sys.argv[2])))
# The library's threads can crash an interpreter that is shutting down.
os._exit(0)
