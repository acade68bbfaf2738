from drivers.host import Host
from model import Call


class Claude(Host):
    name = "claude"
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
