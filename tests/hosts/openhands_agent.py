"""An agent as a user of the OpenHands SDK would write it, with whither if that is installed."""

import importlib.util
import sys
import uuid
from pathlib import Path

from openhands.sdk import LLM, Agent, AgentContext, Conversation, Tool
from openhands.sdk.context.condenser import LLMSummarizingCondenser
from openhands.tools.apply_patch import ApplyPatchTool
from openhands.tools.file_editor import FileEditorTool
from openhands.tools.gemini import GEMINI_FILE_TOOLS
from openhands.tools.glob import GlobTool
from openhands.tools.grep import GrepTool
from openhands.tools.terminal import TerminalTool

if importlib.util.find_spec("whither_openhands"):
    import whither_openhands

    whither_openhands.enable()

url, conversation_id, *flags = sys.argv[1:]
llm = LLM(model="openai/mock", base_url=f"{url}/v1", api_key="made-up")
terminal = Tool(
    name=TerminalTool.name, params={"terminal_type": "tmux" if "--tmux" in flags else "subprocess"}
)
file_tools = (FileEditorTool, ApplyPatchTool, GrepTool, GlobTool)
other_tools = GEMINI_FILE_TOOLS if "--gemini-tools" in flags else []
agent = Agent(
    llm=llm,
    tools=[terminal, *(Tool(name=tool.name) for tool in file_tools), *other_tools],
    agent_context=AgentContext(load_project_skills="--no-skills" not in flags),
    condenser=LLMSummarizingCondenser(llm=llm.model_copy(update={"usage_id": "condenser"}), keep_first=2),
)
conversation = Conversation(
    agent=agent,
    workspace=Path.cwd(),
    persistence_dir=Path.home() / ".openhands/conversations",
    conversation_id=uuid.UUID(conversation_id),
    visualizer=None,
)
if "--fork" in flags:
    conversation = conversation.fork()
conversation.send_message("go")
conversation.run()
if "--condense" in flags:
    conversation.condense()
    conversation.send_message("go")
    conversation.run()
conversation.close()
