"""The OpenHands SDK's tools, wrapped to ask whither. On an SDK that is too old, importing this fails."""

import logging
import threading
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, cast
from weakref import WeakValueDictionary

from openhands.sdk.conversation import ConversationState, LocalConversation
from openhands.sdk.llm import TextContent
from openhands.sdk.skills import PathTrigger
from openhands.sdk.tool import Action, Observation, ToolDefinition, ToolExecutor, register_tool
from openhands.sdk.tool.registry import registered_tool_class
from openhands.sdk.utils import maybe_truncate
from openhands.tools.apply_patch import ApplyPatchTool
from openhands.tools.file_editor import FileEditorTool
from openhands.tools.gemini import EditTool, ListDirectoryTool, ReadFileTool, WriteFileTool
from openhands.tools.glob import GlobTool
from openhands.tools.grep import GrepTool
from openhands.tools.planning_file_editor import PlanningFileEditorTool
from openhands.tools.terminal import TerminalAction, TerminalObservation, TerminalTool
from openhands.tools.terminal.constants import MAX_CMD_OUTPUT_SIZE

from whither_client import Event, Reply, Whither

# The SDK cuts a terminal's result in the middle. This leaves room for the lines that it adds.
RESULT_ROOM = MAX_CMD_OUTPUT_SIZE - 2000

TOOLS: tuple[type[ToolDefinition[Any, Any]], ...] = (
    *(TerminalTool, FileEditorTool, PlanningFileEditorTool, ApplyPatchTool, GrepTool, GlobTool),
    *(ReadFileTool, WriteFileTool, EditTool, ListDirectoryTool),
)

logger = logging.getLogger("whither_openhands")


class Link:
    """One conversation's line to whither, which all its tools share."""

    def __init__(self, state: ConversationState, client: Whither) -> None:
        self.state = state
        self.client = client
        self.known_events: set[str] | None = None
        self.known_rules: set[str] = set()
        self.lock = threading.Lock()
        self.is_off = False

    def attempt[T](self, step: Callable[[], T], otherwise: T) -> T:
        """The tool call must go ahead. The client raises nothing, so an error means that the SDK differs."""
        try:
            return otherwise if self.is_off else step()
        except Exception as error:  # noqa: BLE001
            self.is_off = True
            logger.warning("whither is off: it does not know this OpenHands SDK (%r)", error)
            return otherwise

    def ask(self, event: Literal["prompt", "before", "after"], **fields: object) -> Reply:
        with self.lock:
            directory = Path(self.state.workspace.working_dir).absolute()
            payload = {"event": event, "conversation": str(self.state.id), "dir": str(directory), **fields}
            reply = self.client.send(cast("Event", payload | self.news() if event == "before" else payload))
            if "error" in reply:
                # What it missed is told again with the next call.
                self.known_events, self.known_rules = None, set()
                logger.debug("whither did not answer: %s", reply["error"])
            if "notice" in reply:
                logger.warning("%s", reply["notice"])
            for line in reply.get("summary", []):
                logger.info("%s", line)
            self.activate(reply.get("delivered", []))
        return reply

    def path_rules(self) -> dict[str, str]:
        """The files that the SDK loads by itself on a touch, by their rules' names."""
        context = self.state.agent.agent_context
        skills = context.skills if context else []
        return {s.name: s.source for s in skills if s.source and isinstance(s.trigger, PathTrigger)}

    def activate(self, paths: list[str]) -> None:
        """Enters what whither delivered in the SDK's own record, so that the SDK does not repeat it."""
        if not paths:
            return
        delivered = {Path(path).resolve() for path in paths}
        names = {name for name, path in self.path_rules().items() if Path(path).resolve() in delivered}
        self.known_rules |= names
        self.state.activated_path_rules.extend(sorted(names - set(self.state.activated_path_rules)))

    def news(self) -> dict[str, object]:
        """What the SDK has loaded since the last call, and the history if it is new or has lost events."""
        fresh = set(self.state.activated_path_rules) - self.known_rules
        self.known_rules |= fresh
        news: dict[str, object] = {
            "loaded": [path for name, path in self.path_rules().items() if name in fresh]
        }
        events = list(self.state.view.events)
        known, self.known_events = self.known_events, {event.id for event in events}
        if known is None or not known <= self.known_events:
            parts = (part for event in events for part in event.to_llm_message().content)
            news["history"] = [part.text for part in parts if isinstance(part, TextContent)]
        return news


class Executor(ToolExecutor[Action, Observation]):
    """Runs a tool between two questions to whither."""

    def __init__(self, tool: ToolDefinition[Any, Any], link: Link) -> None:
        self.tool = tool
        self.inner = tool.as_executable().executor
        self.link = link
        self.cwd: str | None = None
        self.busy = False

    def __call__(self, action: Action, conversation: LocalConversation | None = None) -> Observation:
        call = str(uuid.uuid4())
        before = self.link.attempt(lambda: self.before(call, action), Reply())
        if refusal := before.get("refusal"):
            raise ValueError(refusal)
        if command := before.get("command"):
            action = action.model_copy(update={"command": command})
        result: Observation = self.inner(action, conversation)
        return self.link.attempt(lambda: self.after(call, before, result), result)

    def before(self, call: str, action: Action) -> Reply:
        if isinstance(action, TerminalAction) and action.reset:
            self.cwd, self.busy = None, False
        # With several panes, any of them may take the command.
        panes = getattr(self.inner, "is_pooled", False) and self.link.state.agent.tool_concurrency_limit > 1
        return self.link.ask(
            "before",
            tool=self.tool.name,
            call=call,
            input=action.model_dump(mode="json"),
            cwd=self.cwd,
            elsewhere=self.busy or panes,
        )

    def after(self, call: str, before: Reply, result: Observation) -> Observation:
        after: Reply = {}
        if isinstance(result, TerminalObservation):
            moved = result.metadata.working_dir not in (None, self.cwd)
            self.cwd = result.metadata.working_dir or self.cwd
            self.busy = result.exit_code == -1
            if moved or before.get("follow_up"):
                # The output as the model will have it, once the first text has taken its share.
                output = maybe_truncate(result.text, room_beside(before.get("context", "")))
                after = self.link.ask("after", call=call, cwd=self.cwd, output=output)
        elif before.get("follow_up"):
            after = self.link.ask("after", call=call, output=result.text, failed=result.is_error)
        return append(result, "".join(f"\n\n{r['context']}" for r in (before, after) if r.get("context")))

    def close(self) -> None:
        self.inner.close()

    def interrupt(self) -> None:
        self.inner.interrupt()

    def __getattr__(self, name: str) -> object:
        return getattr(object.__getattribute__(self, "inner"), name)


def room_beside(text: str) -> int:
    return max(RESULT_ROOM - len(text), 1000)


def append(result: Observation, text: str) -> Observation:
    if not text:
        return result
    content = result.content
    if isinstance(result, TerminalObservation):
        output = maybe_truncate(
            result.text, room_beside(text), save_dir=result.full_output_save_dir, tool_prefix="terminal"
        )
        content = [TextContent(text=output)]
    return result.model_copy(update={"content": [*content, TextContent(text=text)]})


links: WeakValueDictionary[int, Link] = WeakValueDictionary()
links_lock = threading.Lock()


def wrap_tool(tool: ToolDefinition[Any, Any], link: Link) -> ToolDefinition[Any, Any]:
    update: dict[str, object] = {"executor": Executor(tool, link)}
    if isinstance(tool, TerminalTool) and (instruction := link.ask("prompt").get("instruction")):
        update["description"] = f"{tool.description}\n\n{instruction}"
    return tool.model_copy(update=update)


def wrap(original: type[ToolDefinition[Any, Any]], client: Whither) -> type[ToolDefinition[Any, Any]]:
    """Makes the SDK's own tool around our executor, so saved conversations open without this module."""

    def create(conv_state: ConversationState, **params: object) -> list[ToolDefinition[Any, Any]]:
        with links_lock:
            link = links.setdefault(id(conv_state), Link(conv_state, client))
        tools = list(original.create(conv_state=conv_state, **params))
        return link.attempt(lambda: [wrap_tool(tool, link) for tool in tools], tools)

    members = {"__module__": __name__, "name": original.name, "create": staticmethod(create)}
    return type(f"Whither{original.__name__}", (original,), members)


def wrap_all(command: list[str], if_missing: str) -> None:
    # One process serves every conversation.
    client = Whither(command, if_missing=("openhands", if_missing))
    for tool in TOOLS:
        register_tool(tool.name, wrap(registered_tool_class(tool.name) or tool, client))
