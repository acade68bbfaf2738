"""The delay that the Pi adapter adds to a tool call: `tests/hosts/run pi_delay.py -rP -n0`.

Two more extensions, loaded before and after whither's, time its `tool_call` handler inside the real Pi.
"""

import json
import statistics

CALLS = 300
BEFORE = 'export default (pi) => pi.on("tool_call", () => { globalThis.began = performance.now(); });'
AFTER = """
import { appendFileSync } from "node:fs";
export default (pi) => {
  const log = (what) => appendFileSync(LOG, `${what} ${performance.now() - globalThis.began}\\n`);
  pi.on("tool_call", () => log("hook"));
  pi.on("tool_result", () => log("call"));
};
"""


def test_pi_delay(start):
    pi = start("pi")
    pi.install()
    pi.settings()
    log = pi.scratch / "times"
    pi.put(pi.scratch / "before.js", BEFORE)
    pi.put(pi.scratch / "after.js", AFTER.replace("LOG", json.dumps(str(log))))
    for title, adapter in [("without whither", []), ("with whither", [pi.home / ".pi/agent/whither"])]:
        extensions = [pi.scratch / "before.js", *adapter, pi.scratch / "after.js"]
        pi.flags = [word for extension in extensions for word in ("-e", extension)]
        sent = pi.run(*(pi.shell("cd packages/web && true") for _ in range(CALLS)))
        assert sent[-1].count("WEB-RULE") == len(adapter)
        rows = [line.split() for line in log.read_text().splitlines()]
        log.unlink()
        for what, label in [("hook", "before the tool starts"), ("call", "the whole call")]:
            times = [float(time) for kind, time in rows if kind == what]
            median, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
            print(f"{title}, {label}: median {median:.2f} ms, p95 {p95:.2f} ms")
