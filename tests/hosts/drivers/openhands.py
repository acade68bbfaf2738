import sys
import uuid
from pathlib import Path

from drivers.host import Host
from model import Call, Turn


class OpenHands(Host):
    name = "openhands"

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
        script = Path(__file__).parents[1] / "openhands_agent.py"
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
