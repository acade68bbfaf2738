"""Where the hosts install from: an npm registry and a git server, both on loopback."""

import base64
import hashlib
import io
import json
import subprocess
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

NPM_PLATFORMS = ["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64", "win32-x64"]


def manifest_of(tarball):
    with tarfile.open(tarball) as archive:
        return json.load(archive.extractfile("package/package.json"))


def tarball_in(directory, name, version):
    return directory / f"{name.removeprefix('@').replace('/', '-')}-{version}.tgz"


def put_empty_package(directory, manifest):
    content = json.dumps(manifest).encode()
    entry = tarfile.TarInfo("package/package.json")
    entry.size = len(content)
    with tarfile.open(tarball_in(directory, manifest["name"], manifest["version"]), "w:gz") as archive:
        archive.addfile(entry, io.BytesIO(content))


@contextmanager
def serving(handler, directory):
    """The address at which `handler` serves `directory`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.directory = directory
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server.url
        server.shutdown()


class Handler(BaseHTTPRequestHandler):
    def reply(self, kind, content):
        self.send_response(200)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class NpmRegistry(Handler):
    """Has each tarball of its directory as the one version of a package."""

    def do_GET(self):
        for tarball in self.server.directory.glob("*.tgz"):
            manifest = manifest_of(tarball)
            if self.path == f"/-/{tarball.name}":
                return self.reply("application/octet-stream", tarball.read_bytes())
            if unquote(self.path) == f"/{manifest['name']}":
                return self.reply("application/json", json.dumps(self.listing(manifest, tarball)).encode())
        return self.send_error(404)

    def do_PUT(self):
        """As npm's own does, it refuses a version that it has, and a scoped package that is not public."""
        upload = json.loads(self.rfile.read(int(self.headers["content-length"])))
        (version,), (attachment,) = upload["versions"], upload["_attachments"].values()
        tarball = tarball_in(self.server.directory, upload["name"], version)
        if tarball.exists() or (upload["name"].startswith("@") and upload["access"] != "public"):
            return self.send_error(403)
        tarball.write_bytes(base64.b64decode(attachment["data"]))
        return self.reply("application/json", b"{}")

    def listing(self, manifest, tarball):
        digest = base64.b64encode(hashlib.sha512(tarball.read_bytes()).digest()).decode()
        dist = {"tarball": f"{self.server.url}/-/{tarball.name}", "integrity": f"sha512-{digest}"}
        return {
            "name": manifest["name"],
            "dist-tags": {"latest": manifest["version"]},
            # Yarn holds back a version that is new, or has no date.
            "time": {manifest["version"]: "2020-01-01T00:00:00.000Z"},
            "versions": {manifest["version"]: manifest | {"dist": dist}},
        }


class GitServer(Handler):
    """Has the repository in its directory, under any name."""

    def upload_pack(self, *flags, request=b""):
        command = ["git", "upload-pack", "--stateless-rpc", *flags, self.server.directory]
        return subprocess.run(command, input=request, stdout=subprocess.PIPE, check=False).stdout

    def do_GET(self):
        if not self.path.endswith("/info/refs?service=git-upload-pack"):
            return self.send_error(404)
        references = b"001e# service=git-upload-pack\n0000" + self.upload_pack("--advertise-refs")
        return self.reply("application/x-git-upload-pack-advertisement", references)

    def do_POST(self):
        request = self.rfile.read(int(self.headers["content-length"]))
        self.reply("application/x-git-upload-pack-result", self.upload_pack(request=request))
