"""Installs the base system's Node.js, at the release on which GitHub runs JavaScript actions."""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve


async def install_node(prefix: str, cache: Path) -> None:
    records = await solve(
        [os.environ["CONDA_CHANNEL"]],
        ["nodejs 24.*"],
        gateway=Gateway(cache_dir=cache),
        virtual_packages=VirtualPackage.detect(),
    )
    await install(records, prefix, cache_dir=cache, show_progress=False)


with tempfile.TemporaryDirectory() as folder:
    asyncio.run(install_node(sys.argv[1], Path(folder)))
# The library's threads can crash an interpreter that is shutting down.
os._exit(0)
