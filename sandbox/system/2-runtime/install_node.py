"""Installs Node.js from conda-forge. usage: install_node.py PREFIX VERSION"""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve


async def install_node(prefix: str, version: str, cache: Path) -> None:
    records = await solve(
        [os.environ["CONDA_CHANNEL"]],
        [f"nodejs {version}"],
        gateway=Gateway(cache_dir=cache),
        virtual_packages=VirtualPackage.detect(),
    )
    await install(records, prefix, cache_dir=cache, show_progress=False)


with tempfile.TemporaryDirectory() as folder:
    asyncio.run(install_node(sys.argv[1], sys.argv[2], Path(folder)))
# The library's threads can crash an interpreter that is shutting down.
os._exit(0)
