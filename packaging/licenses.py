"""The licence texts that go into every package: whither's own, and those of all that its binaries link."""

import json
import re
import sys
import sysconfig
from functools import cache
from pathlib import Path
from typing import TypedDict

from release import ROOT, TARGETS, run

LICENSE_NAME = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
SOURCE_SUFFIXES = {".rs", ".c", ".h"}
# Crates under the MIT licence that ship no text of it, with the holders that their repositories name.
MIT_HOLDERS = {
    "fast-glob": ["2025-present VoidZero Inc. & Contributors", "2024 shulaoda", "2023 Devon Govett"],
}


class Crate(TypedDict):
    """The part of what `cargo metadata` says that matters here."""

    name: str
    version: str
    source: str | None
    license: str | None
    manifest_path: str


def linked_crates() -> list[Crate]:
    """Those of every target. `cargo metadata` alone would add those of the tests and the build."""
    targets = [f"--target={triple}" for triple in TARGETS]
    tree = run("cargo", "tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none", *targets)
    linked = {tuple(line.split()[:2]) for line in tree.decode().splitlines()}
    crates: list[Crate] = json.loads(run("cargo", "metadata", "--locked", "--format-version=1"))["packages"]
    return [it for it in crates if it["source"] and (it["name"], f"v{it['version']}") in linked]


def texts_of(crate: Crate) -> list[str]:
    """Subdirectories are searched too, because a crate may bundle the C or the tables of another project."""
    files = sorted(Path(crate["manifest_path"]).parent.rglob("*"))
    named = [it for it in files if LICENSE_NAME.match(it.name) and it.suffix not in SOURCE_SUFFIXES]
    if texts := [it.read_text("utf-8", "replace").strip("\n") for it in named if it.is_file()]:
        return texts
    if crate["license"] != "MIT" or crate["name"] not in MIT_HOLDERS:
        sys.exit(
            f"packaging: the crate {crate['name']} has no licence text. Add it to packaging/licenses.py."
        )
    notice = "\n".join(f"Copyright (c) {holder}" for holder in MIT_HOLDERS[crate["name"]])
    return [re.sub(r"Copyright \(c\) .*", notice, (ROOT / "LICENSE").read_text().strip())]


def crate_licenses() -> str:
    """Each text once, under the names of the crates that have it."""
    users: dict[str, list[str]] = {}
    for crate in linked_crates():
        for text in texts_of(crate):
            users.setdefault(text, []).append(f"{crate['name']} {crate['version']} ({crate['license']})")
    rule = "=" * 80
    return "\n".join("\n".join([rule, *names, rule, "", text, ""]) for text, names in users.items())


@cache
def license_files() -> dict[str, bytes]:
    """By their paths in a package."""
    rust = Path(run("rustc", "--print", "sysroot").decode().strip())
    zig = Path(sysconfig.get_path("platlib"), "ziglang")
    return {
        "LICENSE": (ROOT / "LICENSE").read_bytes(),
        "third-party-licenses/crates.txt": crate_licenses().encode(),
        "third-party-licenses/rust.html": (rust / "share/doc/rust/COPYRIGHT-library.html").read_bytes(),
        "third-party-licenses/musl.txt": (zig / "lib/libc/musl/COPYRIGHT").read_bytes(),
        "third-party-licenses/mingw-w64.txt": (zig / "lib/libc/mingw/COPYING").read_bytes(),
        "third-party-licenses/zig.txt": (zig / "LICENSE").read_bytes(),
    }
