"""Publishes the tagged commit and the packages in target/dist. It skips what is already published.

The wheels are not among the steps, because the workflow gives them to PyPI's own action.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import NoReturn

from release import DIST, NPM_REPOSITORY, RELEASED, REPOSITORY, ROOT, VERSION, run

TAG = f"v{VERSION}"
# The launcher comes last, so that nobody can install it before its binary.
NPM_PACKAGES = [*(target.npm_name for target in RELEASED), "whither"]


def fail(message: str) -> NoReturn:
    sys.exit(f"packaging/publish: {message}")


def look_up(*argv: str) -> str:
    """What a query prints, or nothing if it fails. That is safe, since a registry refuses a second upload."""
    done = subprocess.run(argv, cwd=ROOT, capture_output=True, text=True, check=False)
    return done.stdout.strip() if done.returncode == 0 else ""


def upload(*argv: str | Path) -> None:
    """The client keeps the terminal, where it may ask for a second factor."""
    if subprocess.run(argv, cwd=ROOT, check=False).returncode != 0:
        fail(f"`{argv[0]} {argv[1]}` failed. Mend the cause, and run this again.")


def check_checkout() -> None:
    if not re.fullmatch(r"https://github\.com/[\w.-]+/[\w.-]+(?<!\.git)", REPOSITORY or ""):
        fail(
            "the repository's address is not filled in. Under [package] in Cargo.toml, set "
            '`repository = "https://github.com/OWNER/NAME"`, with no `.git` or `/` at its end.'
        )
    # npm refuses a package that names another repository than the one whose workflow built it.
    if (name := os.environ.get("GITHUB_REPOSITORY")) and f"https://github.com/{name}" != REPOSITORY:
        fail(f"Cargo.toml names the repository {REPOSITORY}, but this workflow runs in {name}.")
    if TAG not in run("git", "tag", "--points-at", "HEAD").decode().split():
        fail(f"Cargo.toml has the version {VERSION}, but this commit does not have the tag {TAG}.")


def tarball(package: str) -> Path:
    return DIST / f"{package.removeprefix('@').replace('/', '-')}-{VERSION}.tgz"


def check_packages() -> None:
    """A version cannot be published twice, so all of it is checked before any of it goes."""
    for file in map(tarball, NPM_PACKAGES):
        if not file.exists():
            fail(f"{file} is missing. Download the workflow's packages, or run `packaging/build all`.")
        with tarfile.open(file) as archive:
            manifest = archive.extractfile("package/package.json")
            if not manifest or json.load(manifest).get("repository") != NPM_REPOSITORY:
                fail(f"{file} does not name the repository {REPOSITORY}. Build it again.")


def publish_npm() -> None:
    check_packages()
    for package in NPM_PACKAGES:
        if look_up("npm", "view", "--prefer-online", f"{package}@{VERSION}", "version"):
            print(f"npm already has {package} {VERSION}")
        else:
            upload("npm", "publish", "--access", "public", tarball(package))


def publish_crate() -> None:
    # Without `--registry`, Cargo would describe the checkout.
    if look_up("cargo", "info", "--registry", "crates-io", f"whither@{VERSION}"):
        print(f"crates.io already has whither {VERSION}")
    else:
        upload("cargo", "publish", "--locked")


def publish_github() -> None:
    """The release stays a draft until it has every file, so an upload that broke off can be finished."""
    check_packages()
    is_draft = look_up("gh", "release", "view", TAG, "--json", "isDraft", "--jq", ".isDraft")
    if is_draft == "false":
        print(f"GitHub already has the release {TAG}")
        return
    if not is_draft:
        upload("gh", "release", "create", TAG, "--draft", "--verify-tag", "--generate-notes")
    upload("gh", "release", "upload", TAG, "--clobber", *sorted(DIST.iterdir()))
    upload("gh", "release", "edit", TAG, "--draft=false")


def main() -> None:
    steps = {"npm": publish_npm, "crate": publish_crate, "github": publish_github}
    parser = argparse.ArgumentParser("packaging/publish", description=__doc__)
    about = "where to publish; `check` only checks the repository's address and the tag"
    parser.add_argument("steps", nargs="+", choices=["check", *steps], help=about)
    chosen = parser.parse_args().steps
    check_checkout()
    for name, publish in steps.items():
        if name in chosen:
            publish()


main()
