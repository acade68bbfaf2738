"""What `packaging/build` writes, installed as a user would: with no Rust, and outside the checkout."""

import hashlib
import json
import os
import shutil
import sys
import tarfile
import tomllib
from pathlib import Path
from zipfile import ZipFile

import pytest

from drivers import NOCD, counts
from drivers.host import INSTALLED
from sources import NPM_PLATFORMS, NpmRegistry, manifest_of, put_empty_package, serving

DIST = Path(os.environ["WHITHER_DIST"])
CHECKOUT = Path(__file__).parents[2]
CARGO = tomllib.loads((CHECKOUT / "Cargo.toml").read_text())
KEPT = ".local/share/whither/bin/whither"

pytestmark = pytest.mark.skipif(not DIST.is_absolute(), reason="WHITHER_DIST names no packages")


def only(pattern):
    (file,) = DIST.glob(pattern)
    return file


def wheel():
    return only("*manylinux*x86_64.whl")


def contents(package):
    if package.suffix in (".whl", ".zip"):
        with ZipFile(package) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    with tarfile.open(package) as archive:
        return {it.name: archive.extractfile(it).read() for it in archive if it.isfile()}


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """The npm packages, with an empty one for each platform that was not built. Yarn asks for them all."""
    directory = tmp_path_factory.mktemp("registry")
    for platform in NPM_PLATFORMS:
        system, cpu = platform.split("-")
        about = {"name": f"@whither/{platform}", "version": CARGO["package"]["version"]}
        put_empty_package(directory, about | {"os": [system], "cpu": [cpu]})
    for tarball in DIST.glob("*.tgz"):
        shutil.copy(tarball, directory)
    return directory


@pytest.fixture
def bare(start, published):
    """Makes a host on a machine that has npm and a registry, but neither Rust nor whither."""
    with serving(NpmRegistry, published) as registry:

        def make(name):
            host = start(name)
            host.binary.unlink()
            prefix = host.scratch / "prefix"
            host.env |= {
                "PATH": f"{prefix}/bin:{INSTALLED}/npm/node_modules/.bin:{host.env['PATH']}",
                "npm_config_prefix": str(prefix),
                "npm_config_registry": registry,
                "npm_config_offline": "false",
                "npm_config_audit": "false",
                "npm_config_fetch_retries": "0",
                "YARN_NPM_REGISTRY_SERVER": registry,
                "YARN_UNSAFE_HTTP_WHITELIST": "127.0.0.1",
                "YARN_ENABLE_TELEMETRY": "0",
                "UV_OFFLINE": "1",
                "UV_PYTHON": sys.executable,
            }
            assert not any(shutil.which(tool, path=host.env["PATH"]) for tool in ("cargo", "whither"))
            return host

        yield make


def assert_analyses(host, *whither):
    answer = json.loads(host.execute(*whither, "analyze", "--format", "json", "cd packages/web && ls"))
    assert answer["end"]["dir"] == f"{host.repo}/packages/web"


def assert_is_served(host):
    sent = host.run(host.shell("cd packages/web && pwd"), host.shell("cd wbe && ls"))
    assert counts(sent, "WEB-RULE") == [0, 1, 1]
    assert counts(sent, "[missing-dir]") == [0, 0, 1]
    assert counts(sent, NOCD) == [1, 1, 1]


def ask_the_client(host, *node):
    event = {"event": "before", "conversation": "1", "dir": str(host.repo), "call": "1"}
    script = f"""
        import {{ Whither }} from "whither";
        console.log((await new Whither().send({json.dumps(event | {"command": "cd packages/web"})})).context);
    """
    host.put("ask.js", script)
    return host.execute(*node, "ask.js")


def test_the_checksums_cover_every_file():
    listed = dict(reversed(line.split()) for line in (DIST / "SHA256SUMS").read_text().splitlines())
    assert listed == {it.name: hashlib.sha256(it.read_bytes()).hexdigest() for it in DIST.glob("whither*")}


def test_every_package_has_the_licences():
    packages = list(DIST.glob("whither*"))
    assert len(packages) >= 4
    for package in packages:
        texts = {Path(path).name: content for path, content in contents(package).items()}
        assert texts["LICENSE"] == (CHECKOUT / "LICENSE").read_bytes()
        assert b"Rich Felker" in texts["musl.txt"]
        assert b"Rust Standard Library" in texts["rust.html"]
        crates = texts["crates.txt"].decode()
        named = {line.split(" ")[0] for line in crates.splitlines()}
        assert named >= {*CARGO["dependencies"], "dlmalloc", "which", "regex-syntax"}
        assert not named & CARGO["dev-dependencies"].keys() - CARGO["dependencies"].keys()
        # A grammar, the C that tree-sitter bundles, and a crate that has no file for its licence.
        for holder in ("Max Brunsfeld", "International Business Machines", "Devon Govett"):
            assert holder in crates


def test_the_packages_name_the_repository_that_the_crate_names():
    address = CARGO["package"].get("repository")
    for tarball in DIST.glob("*.tgz"):
        assert manifest_of(tarball).get("repository", {}).get("url") == (address and f"git+{address}.git")
    (metadata,) = [text.decode() for path, text in contents(wheel()).items() if path.endswith("/METADATA")]
    links = [line.split()[-1] for line in metadata.splitlines() if line.startswith("Project-URL:")]
    assert links == ([address] if address else [])


def test_the_archive_has_the_program_and_its_manuals(bare):
    host = bare("claude")
    with tarfile.open(only("*x86_64-unknown-linux-musl.tar.gz")) as archive:
        archive.extractall(host.scratch, filter="data")
    (top,) = host.scratch.glob("whither-*")
    assert_analyses(host, top / "whither")
    assert (top / "man/whither.1").read_text() == host.execute(top / "whither", "man")
    assert (top / "completions/_whither").read_text() == host.execute(top / "whither", "completions", "zsh")


def test_the_npm_package_has_no_script_and_a_binary_for_each_platform():
    manifest = manifest_of(only("whither-[0-9]*.tgz"))
    assert manifest["optionalDependencies"] == {f"@whither/{it}": manifest["version"] for it in NPM_PLATFORMS}
    assert not {"scripts", "dependencies"} & manifest.keys()


def test_the_npm_package_installs_from_its_files(bare):
    host = bare("codex")
    files = [only("whither-[0-9]*.tgz"), only("whither-linux-x64-*.tgz")]
    host.execute("npm", "install", "--global", "--offline", *files)
    assert_analyses(host, "whither")
    host.execute("whither", "install", "codex")
    assert (host.home / KEPT).read_bytes().startswith(b"\x7fELF")
    assert str(host.home / KEPT) in (host.home / ".codex/hooks.json").read_text()
    assert_is_served(host)
    assert "Codex: ok" in host.execute("whither", "doctor")


def test_hooks_outlast_the_cache_of_npx(bare):
    host = bare("claude")
    assert_analyses(host, "npx", "--yes", "whither")
    host.execute("npx", "--yes", "whither", "install", "claude")
    shutil.rmtree(host.home / ".npm")
    assert_is_served(host)


def start_yarn_project(host):
    host.put("package.json", '{"type": "module"}')
    host.put("yarn.lock", "")
    host.execute("yarn", "add", "whither")
    assert (host.repo / ".pnp.cjs").exists()
    assert not (host.repo / "node_modules").exists()


def test_the_npm_package_runs_under_plug_n_play(bare):
    host = bare("claude")
    start_yarn_project(host)
    assert_analyses(host, "yarn", "whither")
    assert "WEB-RULE" in ask_the_client(host, "yarn", "node")
    host.execute("yarn", "whither", "install", "claude")
    shutil.rmtree(host.repo / ".yarn")
    assert_is_served(host)


def test_hooks_outlast_yarn_dlx(bare):
    host = bare("claude")
    host.execute("yarn", "dlx", "whither", "install", "claude")
    assert_is_served(host)


def test_the_launcher_names_the_package_that_is_missing(bare):
    host = bare("claude")
    host.put(".yarnrc.yml", "supportedArchitectures: {os: [darwin]}")
    start_yarn_project(host)
    host.execute("yarn", "whither", "--version", status=1)
    assert "the package @whither/linux-x64 is missing" in host.printed


def test_a_shared_hook_starts_node_only_the_first_time(bare):
    host = bare("claude")
    host.execute("npm", "install", "--global", "whither")
    host.execute("whither", "install", "claude", "--scope", "project")
    # A teammate has never run `install`.
    shutil.rmtree(host.home / ".local/share/whither")
    host.run()
    (host.scratch / "prefix/bin/whither").unlink()
    assert_is_served(host)


def test_the_npm_package_has_the_typed_client(bare):
    host = bare("claude")
    host.put("package.json", '{"type": "module"}')
    host.execute("npm", "install", "whither")
    assert "WEB-RULE" in ask_the_client(host, "node")
    assert "class Whither" in (host.repo / "node_modules/whither/clients/typescript/client.d.ts").read_text()


@pytest.mark.parametrize(
    ("name", "command"),
    [("pi", "install npm:whither"), ("opencode", "plugin whither -g"), ("opencode2", "plugin add whither")],
)
def test_a_host_installs_the_npm_package_itself(bare, name, command):
    host = bare(name)
    host.execute(host.program, *command.split())
    assert_is_served(host)
    host.execute("npx", "--yes", "whither", "install", host.name)
    assert_is_served(host)


def test_the_wheel_installs_with_pip(bare):
    host = bare("codex")
    environment = host.scratch / "environment"
    host.execute(sys.executable, "-m", "venv", "--without-pip", environment)
    host.execute(sys.executable, "-m", "pip", "--python", environment, "install", "--no-index", wheel())
    assert_analyses(host, environment / "bin/whither")
    host.execute(environment / "bin/whither", "install", "codex")

    event = {"event": "before", "conversation": "1", "dir": str(host.repo), "call": "1"}
    event["command"] = "cd packages/web"
    script = f"import whither_client; print(whither_client.Whither().send({event}))"
    # The client is to find the wheel's own binary.
    kept = (host.home / KEPT).rename(host.scratch / "aside")
    assert "WEB-RULE" in host.execute(environment / "bin/python", "-c", script)
    kept.rename(host.home / KEPT)
    shutil.rmtree(environment)
    assert_is_served(host)


def test_hooks_outlast_the_cache_of_uvx(bare):
    host = bare("claude")
    uv = [sys.executable, "-m", "uv"]
    host.execute(*uv, "tool", "run", "--from", wheel(), "whither", "install", "claude")
    host.execute(*uv, "cache", "clean")
    assert_is_served(host)


def test_the_wheel_alone_serves_openhands(bare):
    host = bare("openhands")
    environment = host.scratch / "environment"
    pip = [sys.executable, "-m", "pip", "install", "--no-index"]
    host.execute(*pip, "--prefix", environment, wheel())
    (host.env["PYTHONPATH"],) = map(str, environment.glob("lib/*/site-packages"))
    assert_is_served(host)
