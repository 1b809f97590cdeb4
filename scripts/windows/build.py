"""Builds the zip for Windows beside a wheel, for scripts/package: python scripts/windows/build.py FILE.whl

It holds the launcher, the note, and `program/`: conda-forge's CPython, and the wheels for Windows.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

HERE = Path(__file__).parent
PYTHON = "3.13"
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
    # These name folders of the machine that builds.
    *("Lib/site-packages/bin", "Lib/site-packages/*/direct_url.json", "Lib/site-packages/*/uv_cache.json"),
)


def add_python(program: Path, scratch: Path) -> None:
    source = ("--override-channels", "--channel", "conda-forge", "--platform", "win-64")
    create = ("micromamba", "create", "--quiet", "--yes", "--prefix", scratch)
    subprocess.run([*create, *source, f"python={PYTHON}"], check=True)
    records = (json.loads(path.read_bytes()) for path in scratch.glob("conda-meta/*.json"))
    installed = {record["name"]: record for record in records}
    for name, wanted in PACKAGES.items():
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
    target = ("--target", site, "--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON)
    install = ("uv", "pip", "install", "--quiet", "--python", sys.executable, "--link-mode", "copy")
    # The zip has no pip with which to add an extra later.
    subprocess.run([*install, *target, "--only-binary", ":all:", f"{wheel}[upnp]"], check=True)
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


def build(wheel: Path) -> None:
    version = wheel.name.split("-")[1]
    target = wheel.with_name(f"p2p-chicago-{version}-windows.zip")
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "program")
        add_python(program, Path(scratch, "conda"))
        add_libraries(program, wheel)
        remove_unused(program)
        # No folder around them: Windows' "Extract All" makes one.
        with ZipFile(target, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
            for name in ("chicago.cmd", "README - LISEZ-MOI.txt"):
                archive.writestr(name, (HERE / name).read_text(encoding="utf-8").replace("\n", "\r\n"))
            for path in sorted(filter(Path.is_file, program.rglob("*"))):
                archive.write(path, path.relative_to(scratch))
    if (size := target.stat().st_size) > LARGEST:
        target.unlink()
        sys.exit(f"The zip came to {size:,} bytes, and may have {LARGEST:,} at most.")


if __name__ == "__main__":
    build(Path(sys.argv[1]))
