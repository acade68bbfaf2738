"""What a release consists of. Its version and its repository's address come from Cargo.toml alone."""

import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DIST = ROOT / "target/dist"
CRATE = tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]
VERSION: str = CRATE["version"]
REPOSITORY: str | None = CRATE.get("repository")
# The same address, as a package.json has it.
NPM_REPOSITORY = {"type": "git", "url": f"git+{REPOSITORY}.git"} if REPOSITORY else None


@dataclass(frozen=True)
class Target:
    triple: str
    # As Node names them.
    os: str
    cpu: str
    wheel_tags: tuple[str, ...] = ()

    @property
    def program(self) -> str:
        return "whither.exe" if self.os == "win32" else "whither"

    @property
    def npm_name(self) -> str:
        # npm's spam filter may refuse such a name without a scope. client.ts has the same name.
        return f"@whither/{self.os}-{self.cpu}"


# A static binary suits every Linux, whichever C library that has.
ANY_LINUX = ("manylinux2014", "musllinux_1_1")
RELEASED = [
    Target("x86_64-unknown-linux-musl", "linux", "x64", ANY_LINUX),
    Target("aarch64-unknown-linux-musl", "linux", "arm64", ANY_LINUX),
    Target("x86_64-apple-darwin", "darwin", "x64"),
    Target("aarch64-apple-darwin", "darwin", "arm64"),
    Target("x86_64-pc-windows-gnu", "win32", "x64"),
]
TARGETS = {target.triple: target for target in RELEASED}


def run(*argv: str | Path, cwd: Path = ROOT) -> bytes:
    done = subprocess.run(argv, cwd=cwd, stdout=subprocess.PIPE, check=False)
    if done.returncode != 0:
        sys.exit(f"{done.stdout.decode()}packaging: `{argv[0]} {argv[1]}` failed")
    return done.stdout
