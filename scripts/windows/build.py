"""Builds the zip for Windows beside a wheel, for scripts/package: python scripts/windows/build.py FILE.whl

It holds the launcher, the note, and `program/`: conda-forge's CPython, and the wheels for Windows.
Those are the very files that `locks/` names, so one commit always gives the same zip.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

HERE = Path(__file__).parent
LOCKS = HERE / "locks"
PYTHON = "3.13"
#: The folder comes next.
CONDA_CREATE = (
    *("micromamba", "create", "--quiet", "--yes", "--override-channels", "--channel", "conda-forge"),
    *("--platform", "win-64", "--prefix"),
)
UV_TARGET = ("--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON)
LARGEST = 50_000_000  # bytes

#: The conda packages that are shipped, and which of their files. Windows 10 and later have the C runtime.
PACKAGES = {
    "python": r"python\.exe|python3\d*\.dll|DLLs/.*\.pyd|Lib/.*\.py",
    "vc14_runtime": r"vcruntime140(_1)?\.dll",
    "libzlib": r"zlib\.dll",
    **dict.fromkeys(
        ("bzip2", "libexpat", "libffi", "liblzma", "libmpdec", "openssl"), r"Library/bin/.*\.dll"
    ),
}
#: Windows unpacks slowly, one file at a time.
UNUSED = (
    *(f"Lib/{name}" for name in ("ensurepip", "idlelib", "pydoc_data", "sqlite3", "test", "tkinter", "venv")),
    *("Lib/turtle*", "DLLs/*_test*", "DLLs/xx*", "DLLs/_sqlite3.pyd", "DLLs/_tkinter.pyd"),
    *(f"Lib/site-packages/**/{name}" for name in ("tests", "_tests", "*.pyi", "*.pxd", "*.[ch]", "*.lib")),
    # These depend on the machine that builds.
    *(f"Lib/site-packages/{name}" for name in ("bin", "*/direct_url.json", "*/uv_cache.json", "*/RECORD")),
)


def add_python(program: Path, scratch: Path) -> None:
    hashes = dict(line.split() for line in (LOCKS / "python.txt").read_text().splitlines()[1:])
    subprocess.run([*CONDA_CREATE, scratch, "--no-deps", *hashes], check=True)
    records = (json.loads(path.read_bytes()) for path in scratch.glob("conda-meta/*.json"))
    installed = {record["name"]: record for record in records}
    for name, wanted in PACKAGES.items():
        # micromamba has checked the download against the hash in its record.
        if installed[name]["sha256"] != hashes["{name}={version}={build}".format_map(installed[name])]:
            sys.exit(f"conda-forge's {name} is not the file that was locked.")
        # The package as it was published: installing writes the scratch folder's name into some files.
        package = Path(installed[name]["extracted_package_dir"])
        for file in filter(re.compile(wanted).fullmatch, installed[name]["files"]):
            # Windows looks for a DLL beside python.exe.
            target = program / file.removeprefix("Library/bin/")
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(package / file, target)
        shutil.copytree(package / "info/licenses", program / f"licences/{name}-{installed[name]['version']}")
    # With this file, Python ignores every other Python on the machine, and their variables.
    (program / "python._pth").write_text("DLLs\nLib\nLib/site-packages\nimport site\n")


def add_libraries(program: Path, wheel: Path) -> None:
    site = program / "Lib/site-packages"
    target = ("--target", site, *UV_TARGET, "--only-binary", ":all:")
    install = ("uv", "pip", "install", "--quiet", "--python", sys.executable, "--link-mode", "copy")
    subprocess.run([*install, *target, "--require-hashes", "-r", LOCKS / "libraries.txt"], check=True)
    # With no index, this fails if the game needs anything that the lock lacks.
    subprocess.run([*install, *target, "--no-index", f"{wheel}[upnp]"], check=True)
    for library in site.glob("*.dist-info"):
        if library.name.startswith("p2p_chicago-"):
            continue
        licences = program / "licences" / library.stem
        if (library / "licenses").is_dir():
            (library / "licenses").rename(licences)
        elif files := [*library.glob("LICEN[CS]E*"), *library.glob("COPYING*")]:
            licences.mkdir()
            for file in files:
                file.rename(licences / file.name)
        else:
            sys.exit(f"{library.stem} comes with no licence, so it cannot be shipped.")


def remove_unused(program: Path) -> None:
    for pattern in UNUSED:
        for path in list(program.glob(pattern)):
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def entry(name: str) -> ZipInfo:
    """It bears the commit's date. With a fixed one, Python would trust what it compiled from an older zip."""
    info = ZipInfo(name, time.gmtime(int(os.environ["SOURCE_DATE_EPOCH"]))[:6])
    info.compress_type = ZIP_DEFLATED
    info.external_attr = 0o644 << 16
    return info


def build(wheel: Path) -> None:
    version = wheel.name.split("-")[1]
    target = wheel.with_name(f"p2p-chicago-{version}-windows.zip")
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "program")
        add_python(program, Path(scratch, "conda"))
        add_libraries(program, wheel)
        remove_unused(program)
        # No folder around them: Windows' "Extract All" makes one.
        with ZipFile(target, "w") as archive:
            for name in ("chicago.cmd", "README - LISEZ-MOI.txt"):
                text = (HERE / name).read_text(encoding="utf-8")
                archive.writestr(entry(name), text.replace("\n", "\r\n"))
            for path in sorted(filter(Path.is_file, program.rglob("*"))):
                archive.writestr(entry(path.relative_to(scratch).as_posix()), path.read_bytes())
    if (size := target.stat().st_size) > LARGEST:
        target.unlink()
        sys.exit(f"The zip came to {size:,} bytes, and may have {LARGEST:,} at most.")


if __name__ == "__main__":
    build(Path(sys.argv[1]))
