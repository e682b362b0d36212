"""Install chromacut into .venv, with all that it needs, then show it or test it.

python scripts/run.py demo    open napari on a sample video
python scripts/run.py test    lint, check types and run the tests; more arguments go to pytest
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
QT_PACKAGES = """
    fonts-dejavu-core libdbus-1-3 libegl1 libfontconfig1 libgl1 libgl1-mesa-dri libglib2.0-0 libxcb-cursor0
    libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0
    libxcb-xfixes0 libxcb-xinerama0 libxkbcommon-x11-0
"""


def run(*command, cwd=ROOT):
    status = subprocess.run(command, cwd=cwd, check=False).returncode
    if status:
        sys.exit(status)


def install_debian_packages(packages):
    if not packages or not shutil.which("apt-get"):
        return
    # A dry run needs no rights, and knows packages that later releases have renamed.
    dry_run = ["apt-get", "install", "--simulate", "--no-upgrade", *packages]
    plan = subprocess.run(dry_run, capture_output=True, text=True, check=False)
    if plan.returncode == 0 and "\nInst " not in plan.stdout:
        return
    print("Installing system packages:", *packages, flush=True)
    apt = [
        *([] if os.geteuid() == 0 else ["sudo"]),
        "env",
        "DEBIAN_FRONTEND=noninteractive",
        "apt-get",
        "-qq",
    ]
    run(*apt, "update")
    run(*apt, "install", "--yes", "--no-upgrade", "--no-install-recommends", *packages)


def install_project(extras):
    """Install, unless it was done for these extras since the project's metadata last changed."""
    metadata = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "napari.yaml"))
    version = hashlib.sha256(metadata + bytes(ROOT)).hexdigest()
    stamp = VENV / f"installed-{extras}"
    if stamp.exists() and stamp.read_text() == version:
        return
    print(f"Installing chromacut into {VENV}. The first time takes a few minutes.", flush=True)
    venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    run(PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".[{extras}]")
    stamp.write_text(version)


def main(task=None, *arguments):
    if task not in ("demo", "test"):
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("chromacut needs Python 3.11 or later.")
    display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    packages = [] if find_spec("ensurepip") else ["python3-venv"]
    packages += QT_PACKAGES.split() if display or task == "test" else []
    packages += ["xvfb"] if task == "test" and not display else []
    install_debian_packages(packages)
    if task == "demo":
        install_project("pyqt6")
        run(PYTHON, "-m", "chromacut", "demo", cwd=None)
        return
    install_project("pyqt6,test")
    for tool in (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["pytest", *arguments]):
        run(PYTHON, "-m", *tool)


if __name__ == "__main__":
    main(*sys.argv[1:])
