"""Each real host, in a scratch home and project, behind one interface."""

import json
import os
import shutil
import subprocess
import sys
import uuid
from contextlib import contextmanager
from pathlib import Path

from model import Call, Model, Turn

INSTALLED = Path(os.environ["WHITHER_HOSTS"])
NODE_BIN = INSTALLED / "node/node_modules/.bin"
TIMEOUT = 180
NOCD = "`cd $(pwd) &&`"


def counts(sent, text):
    return [request.count(text) for request in sent]


def patch(path, text):
    return f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch\n"


class Host:
    """A git repository with rules at its root and in each package, and a host to start in it."""

    name: str

    def __init__(self, scratch, age=""):
        """`age` is "oldest" or "too-old" for such a version of the host."""
        self.model = Model()
        self.packages = INSTALLED / age
        self.program = self.packages / "node/node_modules/.bin" / self.name
        self.scratch = scratch
        self.home = scratch / "home"
        self.repo = scratch / "repo"
        # The space shows that the registered command is quoted.
        self.binary = scratch / "my tools/whither"
        for directory in (self.home, self.binary.parent, scratch / "tmp"):
            directory.mkdir()
        shutil.copy(os.environ["WHITHER_BIN"], self.binary)
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{self.program.parent}:{NODE_BIN}:/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "TMPDIR": str(scratch / "tmp"),
            "UNKNOWN": str(self.repo / "packages/web"),
        }
        self.put("AGENTS.md", "ROOT-RULE\n")
        for package in ("web", "api", "cli", "db", "ui"):
            self.put(f"packages/{package}/AGENTS.md", f"{package.upper()}-RULE\n")
            self.put(f"packages/{package}/src/index.ts", "old\n")
        self.git("init", "-b", "main")
        self.commit()
        self.configure()

    def put(self, path, text):
        path = self.repo / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def execute(self, *argv, cwd=None, status=0):
        done = subprocess.run(
            argv,
            cwd=cwd or self.repo,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
            check=False,
        )
        self.printed = done.stdout + done.stderr
        assert done.returncode == status, f"{argv}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
        return done.stdout

    @contextmanager
    def converse(self, *argv):
        """A function that writes a line of JSON to a running program, and returns the lines that follow."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(
            ["timeout", str(TIMEOUT), *argv], cwd=self.repo, env=self.env, **pipes
        ) as process:

            def exchange(message):
                print(json.dumps(message), file=process.stdin, flush=True)
                return map(json.loads, process.stdout)

            yield exchange

    def git(self, *args):
        self.execute("git", "-c", "user.name=test", "-c", "user.email=test@example.com", *args)

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "-m", "Add files")

    def whither(self, *args):
        return self.execute(self.binary, *args)

    def install(self, *args):
        return self.whither("install", self.name, *args)

    def play(self, turns, action):
        """Scripts the model, runs `action`, and returns the text of each request that it caused."""
        turns = [turn if isinstance(turn, Turn) else Turn([turn]) for turn in turns]
        self.model.script, self.model.sent, self.model.times = turns, [], []
        action()
        assert not self.model.script, "the host stopped before the script's end"
        return self.model.sent

    def run(self, *turns, history=None, cwd=None):
        """One prompt. Item N of the result is what the model was sent after N turns.

        `history` is "resume" or "fork" to go on from the run before.
        """
        return self.play(turns, lambda: self.execute(*self.command(history), cwd=cwd))


class Pi(Host):
    name = "pi"
    flags = ()

    def configure(self):
        self.env["PI_OFFLINE"] = "1"
        mock = {"baseUrl": self.model.url, "api": "anthropic-messages", "apiKey": "made-up"}
        providers = {"providers": {"mock": {**mock, "models": [{"id": "mock"}]}}}
        self.put(self.home / ".pi/agent/models.json", json.dumps(providers))
        self.settings()

    def settings(self, **more):
        settings = {"defaultProvider": "mock", "defaultModel": "mock", "compaction": {"keepRecentTokens": 1}}
        self.put(self.home / ".pi/agent/settings.json", json.dumps(settings | more))

    def command(self, history):
        resume = {None: [], "resume": ["--continue"]}.get(history)
        return [
            self.program,
            *self.flags,
            *(["--fork", self.logs()[-1]] if resume is None else resume),
            "-p",
            "go",
        ]

    @contextmanager
    def rpc(self):
        """A function that sends one command to a running Pi, and returns the events up to its end."""
        with self.converse(self.program, *self.flags, "--mode", "rpc") as exchange:

            def send(kind, **fields):
                last = "agent_settled" if fields.get("message") == "go" else "response"
                events = []
                for event in exchange({"type": kind, **fields}):
                    assert event.get("success", True), event
                    events.append(event)
                    if event["type"] == last:
                        return events
                raise AssertionError(f"Pi ended early: {events}")

            yield send

    def across_compaction(self, before, after):
        with self.rpc() as send:
            self.play([before], lambda: send("prompt", message="go"))
            self.play([], lambda: send("prompt", message="go"))
            send("compact")
            return self.play([after], lambda: send("prompt", message="go"))

    def logs(self):
        return sorted(self.home.glob(".pi/agent/sessions/*/*.jsonl"))

    def shell(self, command):
        return Call("bash", {"command": command})

    def write(self, path, text):
        return Call("write", {"path": path, "content": text})

    def read(self, path):
        return Call("read", {"path": path})

    def edit(self, path, old, new):
        return Call("edit", {"path": path, "edits": [{"oldText": old, "newText": new}]})


class Codex(Host):
    name = "codex"
    sandbox = "danger-full-access"
    flags = ("--dangerously-bypass-hook-trust",)

    def configure(self):
        self.env["MOCK_KEY"] = "made-up"
        self.put(
            self.home / ".codex/config.toml",
            f"""
            model = "gpt-5.5"
            model_provider = "mock"
            model_auto_compact_token_limit = 100000
            [model_providers.mock]
            name = "mock"
            base_url = "{self.model.url}/v1"
            wire_api = "responses"
            env_key = "MOCK_KEY"
            [projects."{self.repo}"]
            trust_level = "trusted"
            """,
        )

    def command(self, history):
        earlier = [history, self.logs()[-1].stem[-36:]] if history else []
        sandbox = ["-s", self.sandbox] if self.sandbox else []
        return [self.program, "exec", *self.flags, *sandbox, *earlier, "go"]

    def trust_hooks(self):
        """Does what a user does in /hooks."""
        requests = [("initialize", {"clientInfo": {"name": "test", "version": "1"}}), ("hooks/list", {})]
        with self.converse(self.program, "app-server") as exchange:
            for method, params in requests:
                replies = exchange({"id": method, "method": method, "params": params})
                result = next(reply["result"] for reply in replies if "id" in reply)
        (listing,) = result["data"]
        assert listing["warnings"] == listing["errors"] == []
        with (self.home / ".codex/config.toml").open("a") as config:
            for hook in listing["hooks"]:
                config.write(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')

    def across_compaction(self, before, after):
        return self.run(before, Turn([self.shell("true")], tokens=150_000), after)[2:]

    def logs(self):
        return sorted(self.home.glob(".codex/sessions/*/*/*/*.jsonl"))

    def shell(self, command, **more):
        return Call("exec_command", {"cmd": command, "login": False, **more})

    def write(self, path, text):
        return Call("apply_patch", patch(path, text))

    def read(self, path):
        return self.shell(f"cat {path}")

    def edit(self, path, old, new):
        return Call(
            "apply_patch", f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"
        )


class Claude(Host):
    name = "claude"
    flags = ()
    allowed = "Bash,Read,Write,Edit,Grep,Glob,Agent"

    def configure(self):
        self.env |= {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": "made-up",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def command(self, history, prompt="go"):
        earlier = {None: [], "resume": ["--continue"], "fork": ["--continue", "--fork-session"]}[history]
        return [
            self.program,
            "-p",
            prompt,
            *earlier,
            *self.flags,
            "--permission-mode",
            "default",
            "--allowedTools",
            self.allowed,
        ]

    def across_compaction(self, before, after):
        self.run(before)
        self.execute(*self.command("resume", "/compact"))
        return self.run(after, history="resume")

    def logs(self):
        return sorted(self.home.glob(".claude/projects/*/*.jsonl"))

    def shell(self, command):
        return Call("Bash", {"command": command})

    def write(self, path, text):
        return Call("Write", {"file_path": str(self.repo / path), "content": text})

    def read(self, path):
        return Call("Read", {"file_path": str(self.repo / path)})

    def edit(self, path, old, new):
        return Call("Edit", {"file_path": str(self.repo / path), "old_string": old, "new_string": new})


class OpenHands(Host):
    name = "openhands"
    flags = ()

    def configure(self):
        self.env |= {
            "TMUX_TMPDIR": self.env["TMPDIR"],
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
            "PATH": f"{Path(sys.executable).parent}:{self.env['PATH']}",
            "PYTHONPATH": f"{self.home}/.openhands:{self.repo}/.openhands:{self.packages}/python",
        }

    def command(self, history):
        if history is None:
            self.conversation = str(uuid.uuid4())
        script = Path(__file__).with_name("openhands_agent.py")
        fork = ["--fork"] if history == "fork" else []
        return [sys.executable, script, self.model.url, self.conversation, *self.flags, *fork]

    def across_compaction(self, before, after):
        self.flags = ["--condense"]
        idle = [self.shell(f"echo {count}") for count in range(4)]
        return self.run(before, *idle, Turn([]), after)[-2:]

    def logs(self):
        return sorted(self.home.glob(".openhands/conversations/*"))

    def shell(self, command, **more):
        return Call("terminal", {"command": command, **more})

    def write(self, path, text):
        return Call("file_editor", {"command": "create", "path": str(self.repo / path), "file_text": text})

    def read(self, path):
        return Call("file_editor", {"command": "view", "path": str(self.repo / path)})

    def edit(self, path, old, new):
        change = {"command": "str_replace", "path": str(self.repo / path), "old_str": old, "new_str": new}
        return Call("file_editor", change)


HOSTS = {host.name: host for host in (Pi, Codex, Claude, OpenHands)}
