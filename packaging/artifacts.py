"""Writes the archives, npm packages and wheels to target/dist.

maturin builds each binary once, for its wheel. The archive and the npm package take it from there.
"""

import argparse
import hashlib
import json
import platform
import shutil
import sys
import tempfile
from pathlib import Path
from zipfile import ZipFile

from licenses import license_files
from release import DIST, NPM_REPOSITORY, RELEASED, ROOT, TARGETS, VERSION, Target, run

PYTHON_MODULES = ["clients/python/*.py", "src/hosts/*/*.py"]
TYPESCRIPT_MODULES = ["clients/typescript/*.ts", "src/hosts/*/*.ts", "packaging/npm/*.ts"]
COMPLETIONS = {"bash": "whither.bash", "zsh": "_whither", "fish": "whither.fish", "powershell": "whither.ps1"}


def own_target() -> Target:
    cpu = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
    for target in RELEASED:
        if (target.os, target.cpu) == (sys.platform, cpu):
            return target
    sys.exit(f"packaging/build: there is no target for {sys.platform} on {cpu}; name one")


def files(patterns: list[str]) -> list[Path]:
    return [file for pattern in patterns for file in sorted(ROOT.glob(pattern))]


def put(path: Path, content: bytes, mode: int = 0o644) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    path.chmod(mode)


def put_all(directory: Path, contents: dict[str, bytes]) -> None:
    for path, content in contents.items():
        put(directory / path, content)


def static_pie_flags(triple: str) -> list[str]:
    """For a target that Rust would link at a fixed address, though it has the start-up code to do without."""
    libraries = Path(run("rustc", "--print", "target-libdir", "--target", triple).decode().strip())
    musl = libraries / "self-contained"
    start_up = [musl / name for name in ("rcrt1.o", "crti.o", "crtn.o")]
    link = [f"-Clink-arg={argument}" for argument in ["-pie", "--no-dynamic-linker", *start_up]]
    return ["-Clink-self-contained=no", f"-L{musl}", *link]


def build_wheel(target: Target, stage: Path, *, is_quick: bool) -> bytes:
    """Returns the binary."""
    project = ROOT / "target/wheel"
    shutil.rmtree(project, ignore_errors=True)
    put_all(project, license_files())
    put_all(project / "data/purelib", {module.name: module.read_bytes() for module in files(PYTHON_MODULES)})
    shutil.copy(ROOT / "packaging/wheel/pyproject.toml", project)
    run("rustup", "target", "add", target.triple)
    tags = ["--compatibility", *target.wheel_tags] if target.wheel_tags else []
    options = ["--zig", "--locked", "--release", "--target", target.triple, *tags]
    # A binary that runs here is built twice: the first one shows which code to make fast and keep together.
    if target.os == "linux" and target == own_target() and not is_quick:
        run("rustup", "component", "add", "llvm-tools")
        options += ["--pgo", "--interpreter", sys.executable]
    for_rustc = static_pie_flags(target.triple) if (target.os, target.cpu) == ("linux", "arm64") else []
    run("maturin", "build", *options, "--out", stage, "--", *for_rustc, cwd=project)
    (wheel,) = stage.glob("*.whl")
    shutil.copy(wheel, DIST)
    with ZipFile(wheel) as archive:
        return archive.read(f"whither_cli-{VERSION}.data/scripts/{target.program}")


def manuals(program: list[str | Path]) -> dict[str, bytes]:
    """The man page and the completions, by their paths in an archive."""
    scripts = {f"completions/{name}": run(*program, "completions", sh) for sh, name in COMPLETIONS.items()}
    return {"man/whither.1": run(*program, "man"), **scripts}


def pack_archive(target: Target, binary: bytes, manual: dict[str, bytes], stage: Path) -> None:
    name = f"whither-{VERSION}-{target.triple}"
    put(stage / name / target.program, binary, 0o755)
    put_all(stage / name, manual | license_files())
    shutil.copy(ROOT / "README.md", stage / name)
    shutil.make_archive(str(DIST / name), "zip" if target.os == "win32" else "gztar", stage, name)


def pack_npm(manifest: dict[str, object], stage: Path) -> None:
    manifest = manifest | {"version": VERSION}
    if NPM_REPOSITORY:
        manifest["repository"] = NPM_REPOSITORY
    put(stage / "package.json", json.dumps(manifest, indent=2).encode())
    put_all(stage, license_files())
    run("npm", "pack", "--loglevel", "error", "--pack-destination", DIST, cwd=stage)


def pack_npm_binary(target: Target, binary: bytes, stage: Path) -> None:
    put(stage / "bin" / target.program, binary, 0o755)
    description = f"The binary of whither for {target.os} on {target.cpu}"
    about = {"name": target.npm_name, "description": description, "license": "MIT"}
    # Yarn keeps a package in a zip file, from which no program can run, unless it is to be unplugged.
    pack_npm({**about, "os": [target.os], "cpu": [target.cpu], "preferUnplugged": True}, stage)


def pack_npm_main(stage: Path) -> None:
    """Pi loads the sources. Node does not load TypeScript from a package, so it gets them compiled."""
    sources = [module.relative_to(ROOT) for module in files(TYPESCRIPT_MODULES)]
    for source in [*sources, Path("README.md")]:
        put(stage / source, (ROOT / source).read_bytes())
    manifest = json.loads((ROOT / "packaging/npm/package.json").read_text())
    put(stage / "package.json", json.dumps(manifest).encode())
    options = ["--noCheck", "--declaration", "--rewriteRelativeImportExtensions"]
    run("tsc", *options, "--module", "nodenext", "--target", "es2024", *sources, cwd=stage)
    pack_npm(manifest | {"optionalDependencies": {it.npm_name: VERSION for it in RELEASED}}, stage)


def write_checksums() -> None:
    artifacts = sorted(file for file in DIST.glob("whither*") if file.is_file())
    lines = [f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in artifacts]
    (DIST / "SHA256SUMS").write_text("".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser("packaging/build", description=__doc__)
    known = f"`all`, or any of {', '.join(TARGETS)}"
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"{known} (default: this machine's)")
    parser.add_argument("--quick", action="store_true", help="do not tune the binary by a profile")
    arguments = parser.parse_args()
    if unknown := set(arguments.targets) - {"all", *TARGETS}:
        parser.error(f"{', '.join(sorted(unknown))} is no target; name {known}")
    targets = RELEASED if "all" in arguments.targets else [TARGETS[name] for name in arguments.targets]

    DIST.mkdir(parents=True, exist_ok=True)
    for file in DIST.glob("whither*"):
        if f"-{VERSION}" not in file.name:
            file.unlink()
    manual: dict[str, bytes] = {}
    for target in targets or [own_target()]:
        with tempfile.TemporaryDirectory() as scratch:
            stage = Path(scratch)
            binary = build_wheel(target, stage / "wheel", is_quick=arguments.quick)
            pack_npm_binary(target, binary, stage / "npm")
            if not manual:
                is_runnable = target == own_target()
                built: list[str | Path] = [stage / "npm/bin" / target.program]
                manual = manuals(built if is_runnable else ["cargo", "run", "--quiet", "--locked", "--"])
            pack_archive(target, binary, manual, stage / "archive")
    with tempfile.TemporaryDirectory() as scratch:
        pack_npm_main(Path(scratch))
    write_checksums()
    print((DIST / "SHA256SUMS").read_text(), end="")


main()
