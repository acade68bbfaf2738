"""The Python client. client.test.ts holds the TypeScript one to the same."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from whither_client import Whither


@pytest.fixture
def before(tmp_path):
    """Makes the event for a command, in a project with one rule."""
    (tmp_path / "web").mkdir()
    (tmp_path / "web/AGENTS.md").write_text("WEB-RULE")
    known = {"event": "before", "conversation": str(tmp_path), "dir": str(tmp_path), "call": "1"}
    return lambda command: {**known, "command": command}


def first_time(tmp_path, script):
    """A command that runs `script` when it is first started, and whither from then on."""
    return ["sh", "-c", f'if mkdir "$0"; then {script}; fi; exec whither serve', str(tmp_path / "started")]


def test_a_dead_child_is_restarted_and_the_conversation_goes_on(before, tmp_path):
    with Whither(["sh", "-c", 'echo $$ >"$0"; exec whither serve', str(tmp_path / "pid")]) as whither:
        assert "WEB-RULE" in whither.send(before("ls web"))["context"]
        # The reply to this comes only once the one before it has been recorded.
        whither.send(before("true"))
        os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
        assert whither.send(before("ls web")) == {}


@pytest.mark.parametrize(
    ("script", "cause"),
    [("exec sleep 600", "no reply in"), ("exit 3", "ended"), ("read line; echo no; exec cat", "Expecting")],
)
def test_a_child_that_hangs_ends_or_babbles_costs_one_event(before, tmp_path, script, cause):
    with Whither(first_time(tmp_path, script), timeout=2) as whither:
        # More than a pipe holds, so that the write itself can block.
        reply = whither.send(before("ls web # " + "x" * 200_000))
        assert list(reply) == ["error"]
        assert cause in reply["error"]
        assert "WEB-RULE" in whither.send(before("ls web"))["context"]


def test_a_missing_program_or_a_wrong_event_is_only_an_error(before):
    assert "no-such-whither" in Whither(["no-such-whither"]).send(before("ls"))["error"]
    with Whither() as whither:
        assert "absolute" in whither.send({**before("ls"), "dir": "here"})["error"]
        assert "serializable" in whither.send(before(b"ls"))["error"]


def test_a_user_hears_once_that_the_program_is_missing(before):
    clients = [Whither(["no-such-whither"], if_missing=("in-python", "Get it.")) for _ in range(2)]
    assert [client.send(before("ls")).get("notice") for client in clients] == ["Get it.", None]


def test_spans_index_the_command_as_python_does(before):
    command = "echo 'é😀\ud83d'; cd . && ls 'ü'"
    with Whither() as whither:
        finding = whither.send(before(command))["findings"][0]
        answer = whither.send({**before(command), "event": "analyze"})["answer"]
    assert command[slice(*finding["span"])] == "cd ."
    assert command[slice(*finding["fix"]["edits"][0]["span"])] == "cd . && "
    assert command[slice(*answer["segments"][-1]["span"])] == "ls 'ü'"


def test_each_thread_gets_its_own_reply(before):
    programs = [f"program{number}" for number in range(40)]
    with Whither() as whither, ThreadPoolExecutor(8) as threads:
        replies = list(threads.map(whither.send, [{**before(it), "event": "analyze"} for it in programs]))
    assert [reply["answer"]["segments"][0]["program"] for reply in replies] == programs
