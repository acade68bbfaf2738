"""`packaging/publish`, with the real npm and a registry on loopback. Scripts stand in for Cargo and gh."""

import shutil
from pathlib import Path

import pytest

from drivers.host import INSTALLED
from sources import NPM_PLATFORMS, NpmRegistry, put_empty_package, serving

ADDRESS = "https://github.com/OWNER/NAME"
PACKAGES = [*(f"@whither/{it}" for it in NPM_PLATFORMS), "whither"]
# Each logs what it changes, and answers a query from that log.
STAND_INS = {
    "cargo": """
        [ "$1" = info ] && exec grep 'cargo publish' ~/log
        echo "cargo $1" >>~/log
    """,
    "gh": """
        if [ "$2" = view ]; then
            grep -q 'gh create' ~/log || exit 1
            if grep -q 'gh edit' ~/log; then echo false; else echo true; fi
        elif [ "$2" = "$BROKEN" ]; then exit 1
        else echo "gh $2" >>~/log
        fi
    """,
}


def name_repository(host, address):
    line = f'repository = "{address}"' if address else ""
    host.put("Cargo.toml", f'[package]\nversion = "1.2.3"\n{line}\n')


@pytest.fixture
def maintainer(start):
    """A tagged checkout with all of its npm packages built, and an empty registry."""
    host = start("claude")
    shutil.copytree(Path(__file__).parents[2] / "packaging", host.repo / "packaging")
    name_repository(host, ADDRESS)
    host.git("tag", "v1.2.3")
    host.dist, host.registry = host.repo / "target/dist", host.scratch / "registry"
    host.dist.mkdir(parents=True)
    host.registry.mkdir()
    repository = {"type": "git", "url": f"git+{ADDRESS}.git"}
    for name in PACKAGES:
        put_empty_package(host.dist, {"name": name, "version": "1.2.3", "repository": repository})

    host.put(host.home / "log", "")
    for name, script in STAND_INS.items():
        host.put(host.home / "bin" / name, f"#!/bin/sh\n{script}")
        (host.home / "bin" / name).chmod(0o755)
    tools = [host.home / "bin", INSTALLED / "npm/node_modules/.bin", INSTALLED / "python/bin"]
    host.env["PATH"] = ":".join([*map(str, tools), host.env["PATH"]])
    with serving(NpmRegistry, host.registry) as url:
        token = f"{url.removeprefix('http:')}/:_authToken=made-up"
        host.put(host.home / ".npmrc", f"registry={url}\n{token}\nfetch-retries=0\nupdate-notifier=false\n")
        yield host


def publish(host, *steps, status=0):
    host.execute("packaging/publish", *steps, status=status)
    return host.printed


def changes(host):
    return (host.home / "log").read_text().splitlines()


def assert_is_refused(host, reason):
    assert reason in publish(host, "npm", "crate", "github", status=1)
    assert changes(host) == list(host.registry.iterdir()) == []


def test_a_release_that_broke_off_is_finished_and_nothing_goes_twice(maintainer):
    shutil.copy(maintainer.dist / "whither-linux-x64-1.2.3.tgz", maintainer.registry)
    maintainer.env["BROKEN"] = "upload"
    said = publish(maintainer, "npm", "crate", "github", status=1)
    assert "`gh release` failed" in said
    uploaded = [line for line in said.splitlines() if line.startswith("+ ")]
    assert uploaded == [f"+ {name}@1.2.3" for name in PACKAGES[1:]]
    assert changes(maintainer) == ["cargo publish", "gh create"]

    del maintainer.env["BROKEN"]
    for _ in range(2):
        assert publish(maintainer, "npm", "crate", "github").count("npm already has") == len(PACKAGES)
        assert changes(maintainer) == ["cargo publish", "gh create", "gh upload", "gh edit"]


def test_a_check_publishes_nothing(maintainer):
    publish(maintainer, "check")
    assert changes(maintainer) == list(maintainer.registry.iterdir()) == []


@pytest.mark.parametrize("address", [None, f"{ADDRESS}.git", f"{ADDRESS}/", "TODO"])
def test_the_address_must_be_filled_in(maintainer, address):
    name_repository(maintainer, address)
    assert "address is not filled in" in publish(maintainer, "check", status=1)
    assert_is_refused(maintainer, "address is not filled in")


def test_the_address_must_be_the_workflows_own(maintainer):
    maintainer.env["GITHUB_REPOSITORY"] = "OWNER/NAME"
    publish(maintainer, "check")
    maintainer.env["GITHUB_REPOSITORY"] = "OWNER/FORK"
    assert_is_refused(maintainer, "runs in OWNER/FORK")


def test_the_commit_must_have_the_versions_tag(maintainer):
    maintainer.commit()
    assert_is_refused(maintainer, "does not have the tag v1.2.3")


def test_every_platform_must_be_built(maintainer):
    (maintainer.dist / "whither-win32-x64-1.2.3.tgz").unlink()
    assert_is_refused(maintainer, "whither-win32-x64-1.2.3.tgz is missing")


def test_a_package_from_before_the_address_is_refused(maintainer):
    put_empty_package(maintainer.dist, {"name": "whither", "version": "1.2.3"})
    assert_is_refused(maintainer, "does not name the repository")
