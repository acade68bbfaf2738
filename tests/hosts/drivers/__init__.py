"""Each real host, in a scratch home and project, behind one interface."""

from drivers.claude import Claude
from drivers.codex import Codex
from drivers.copilot import Copilot
from drivers.gemini import Gemini
from drivers.host import NOCD, NODE_BIN, TIMEOUT, Host, counts
from drivers.opencode import Opencode, Opencode2
from drivers.openhands import OpenHands
from drivers.pi import Pi
from drivers.qwen import Qwen

__all__ = ["HOSTS", "NOCD", "NODE_BIN", "TIMEOUT", "Host", "counts"]

HOSTS = {
    host.__name__.lower(): host
    for host in (Pi, Codex, Claude, OpenHands, Opencode, Opencode2, Copilot, Gemini, Qwen)
}
