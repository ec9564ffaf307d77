"""Makes this Python's own pip the one that its new environments get, and prints a folder with only its wheel."""

import ensurepip
import re
import shutil
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZipFile

OF_THIS_INSTALL = {"INSTALLER", "RECORD", "REQUESTED", "direct_url.json"}


def write_wheel(wheel: Path, site: Path, metadata: str) -> None:
    with ZipFile(wheel, "w") as archive:
        for file in [*(site / "pip").rglob("*"), *(site / metadata).rglob("*")]:
            if file.is_file() and file.suffix != ".pyc" and file.name not in OF_THIS_INSTALL:
                archive.write(file, file.relative_to(site))
        archive.writestr(f"{metadata}/RECORD", "")


def main() -> None:
    pip = distribution("pip")
    module = Path(ensurepip.__file__)
    wheel = module.parent / "_bundled" / f"pip-{pip.version}-py3-none-any.whl"
    if not wheel.exists():
        write_wheel(wheel, Path(str(pip.locate_file(""))), f"pip-{pip.version}.dist-info")
        module.write_text(re.sub(r"(?m)^_PIP_VERSION = .*", f'_PIP_VERSION = "{pip.version}"', module.read_text()))
    alone = module.parent / "_own_pip"
    alone.mkdir(exist_ok=True)
    shutil.copy(wheel, alone)
    print(alone)


main()
