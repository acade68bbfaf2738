// The TypeScript client. test_client.py holds the Python one to the same.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { Whither } from "../../clients/typescript/client.ts";

/** A project with one rule, and the event for a command in it. */
function project() {
  const dir = mkdtempSync(join(tmpdir(), "project-"));
  mkdirSync(join(dir, "web"));
  writeFileSync(join(dir, "web/AGENTS.md"), "WEB-RULE");
  return { dir, before: (command) => ({ event: "before", conversation: dir, dir, call: "1", command }) };
}

test("a dead child is restarted, and the conversation goes on", async () => {
  const { dir, before } = project();
  const whither = new Whither({ command: ["sh", "-c", 'echo $$ >"$0"; exec whither serve', `${dir}/pid`] });
  assert.match((await whither.send(before("ls web"))).context, /WEB-RULE/);
  // The reply to this comes only once the one before it has been recorded.
  await whither.send(before("true"));
  process.kill(Number(readFileSync(`${dir}/pid`, "utf8")), "SIGKILL");
  assert.deepEqual(await whither.send(before("ls web")), {});
});

for (const [script, cause] of [
  ["exec sleep 600", /no reply in/],
  ["exit 3", /ended|EPIPE|ECONNRESET/],
  ["read line; echo no; exec cat", /not JSON/],
]) {
  test(`a child that does \`${script}\` costs one event`, async () => {
    const { dir, before } = project();
    const command = ["sh", "-c", `if mkdir "$0"; then ${script}; fi; exec whither serve`, `${dir}/started`];
    const whither = new Whither({ command, timeoutMs: 2000 });
    // More than a pipe holds, so that the write itself can block.
    const reply = await whither.send(before(`ls web # ${"x".repeat(400_000)}`));
    assert.deepEqual(Object.keys(reply), ["error"]);
    assert.match(reply.error, cause);
    assert.match((await whither.send(before("ls web"))).context, /WEB-RULE/);
  });
}

test("a missing program or a wrong event is only an error", async () => {
  const { before } = project();
  assert.match((await new Whither({ command: ["no-such-whither"] }).send(before("ls"))).error, /ENOENT/);
  const whither = new Whither();
  assert.match((await whither.send({ ...before("ls"), dir: "here" })).error, /absolute/);
  assert.match((await whither.send(before(1n))).error, /BigInt/);
});

test("a user hears once that the program is missing", async () => {
  const options = { command: ["no-such-whither"], ifMissing: { agent: "in-node", line: "Get it." } };
  const notice = async () => (await new Whither(options).send(project().before("ls"))).notice;
  assert.deepEqual([await notice(), await notice()], ["Get it.", undefined]);
});

test("spans index the command as JavaScript does", async () => {
  const { before } = project();
  const command = "echo 'é😀\ud83d'; cd . && ls 'ü'";
  const whither = new Whither();
  const { findings } = await whither.send(before(command));
  const { answer } = await whither.send({ ...before(command), event: "analyze" });
  assert.equal(command.slice(...findings[0].span), "cd .");
  assert.equal(command.slice(...findings[0].fix.edits[0].span), "cd . && ");
  assert.equal(command.slice(...answer.segments.at(-1).span), "ls 'ü'");
});

test("a line separator in a rule does not end the reply", async () => {
  const { dir, before } = project();
  writeFileSync(join(dir, "web/AGENTS.md"), "one\u2028two\u2029three");
  assert.match((await new Whither().send(before("ls web"))).context, /one\u2028two\u2029three/);
});

test("each of several events under way gets its own reply", async () => {
  const { before } = project();
  const programs = Array.from({ length: 40 }, (_, number) => `program${number}`);
  const whither = new Whither();
  const replies = await Promise.all(programs.map((it) => whither.send({ ...before(it), event: "analyze" })));
  assert.deepEqual(
    replies.map((reply) => reply.answer.segments[0].program),
    programs,
  );
});

test("a client that is never closed lets Node end", () => {
  const script = `
    import { Whither } from "${import.meta.resolve("../../clients/typescript/client.ts")}";
    console.log((await new Whither().send(${JSON.stringify(project().before("ls web"))})).context);`;
  const printed = execFileSync("node", ["--input-type=module", "--eval", script], { timeout: 60_000 });
  assert.match(printed.toString(), /WEB-RULE/);
});
