// An agent with one tool, a new Bash for each command. You play the model: type a command, or `/compact`.

import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { type EventKind, type Reply, Whither } from "../clients/typescript/client.ts";

const whither = new Whither({ command: ["whither", "serve", "--mode=fix", "--unknown-dir=probed"] });
const conversation = randomUUID();

function askWhither(kind: EventKind): Promise<Reply> {
  return whither.send({ ...kind, conversation, dir: process.cwd(), shell_model: "fresh" });
}

function run(command: string): string {
  const done = spawnSync("bash", ["-c", command], { encoding: "utf8" });
  return done.stdout + done.stderr;
}

function tellModel(text: string | undefined): void {
  if (text) console.log(text.trimEnd());
}

tellModel((await askWhither({ event: "start" })).context);
for await (const command of createInterface({ input: process.stdin })) {
  if (command === "/compact") {
    tellModel((await askWhither({ event: "lost" })).context);
    continue;
  }
  const call = randomUUID();
  const before = await askWhither({ event: "before", call, command });
  if (before.refusal) {
    tellModel(before.refusal);
    continue;
  }
  const output = run(before.command ?? command);
  const after = await askWhither({ event: "after", call, output });
  for (const text of [output, before.context, after.context]) tellModel(text);
}
whither.close();
