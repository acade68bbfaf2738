// A client of `whither serve`. It needs nothing but Node or Bun.

import { type ChildProcessByStdio, spawn } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import type { Socket } from "node:net";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { fileURLToPath } from "node:url";
import type { Event, Reply, Span } from "./protocol.ts";

export type * from "./protocol.ts";

const FILE_NAME = process.platform === "win32" ? "whither.exe" : "whither";
const SHARE_DIR = ".local/share/whither";

export interface Options {
  /** The default is `["whither", "serve"]`. That name means `packagedProgram`, `keptProgram`, or else the one on PATH. */
  command?: [string, ...string[]];
  /** How long to wait for one reply. The default is 10,000. */
  timeoutMs?: number;
  /** If the program is not there, `line` comes as a `notice` beside the error: once for this user and `agent`. */
  ifMissing?: { agent: string; line: string };
}

/** The npm package that has the binary for this machine. */
export const BINARY_PACKAGE = `@whither/${process.platform}-${process.arch}`;

/** The binary that came with this client in its npm package, if any did. */
export function packagedProgram(): string | undefined {
  const inside = `${BINARY_PACKAGE}/bin/${FILE_NAME}`;
  // Under Yarn's Plug'n'Play, only the resolver knows where a package is.
  if (process.versions.pnp) {
    try {
      return createRequire(import.meta.url).resolve(inside);
    } catch {
      return undefined;
    }
  }
  // Elsewhere it is not asked, since Bun may fetch a package that is missing.
  for (let dir = fileURLToPath(import.meta.url); dir.includes("node_modules"); dir = dirname(dir)) {
    const program = join(dirname(dir), "node_modules", inside);
    if (existsSync(program)) return program;
  }
  return undefined;
}

/** Where the native binary is kept, if the `whither` on PATH is a launcher or may not last. */
export function keptProgram(): string {
  return join(homedir(), SHARE_DIR, "bin", FILE_NAME);
}

function locate(program: string): string {
  if (program !== "whither") return program;
  return packagedProgram() ?? (existsSync(keptProgram()) ? keptProgram() : program);
}

/** Whether this agent's user is yet to hear that whither is missing. From now on they have. */
function isFirstTime(agent: string): boolean {
  try {
    return mkdirSync(join(homedir(), SHARE_DIR, "told", agent), { recursive: true }) !== undefined;
  } catch {
    return false;
  }
}

export class Whither {
  readonly #command: [string, ...string[]];
  readonly #timeoutMs: number;
  readonly #ifMissing: Options["ifMissing"];
  #server: Server | undefined;

  /** Starts nothing until the first event. */
  constructor({ command = ["whither", "serve"], timeoutMs = 10_000, ifMissing }: Options = {}) {
    this.#command = command;
    this.#timeoutMs = timeoutMs;
    this.#ifMissing = ifMissing;
  }

  /** Never rejects. Whatever goes wrong, the reply has an `error`, and nothing to act on. */
  async send(event: Event): Promise<Reply> {
    try {
      const wasRunning = this.#server?.isRunning;
      const reply = await this.#exchange(event).catch((error: unknown) => {
        // The process may have died just before this event, unnoticed.
        if (wasRunning && !(error instanceof GaveUp)) return this.#exchange(event);
        throw error;
      });
      convertSpans(reply, commandOf(event));
      return reply;
    } catch (error) {
      const reply: Reply = { error: error instanceof Error ? error.message : String(error) };
      const isMissing = error instanceof Error && "code" in error && error.code === "ENOENT";
      if (isMissing && this.#ifMissing && isFirstTime(this.#ifMissing.agent))
        reply.notice = this.#ifMissing.line;
      return reply;
    }
  }

  /** Stops the process. A later event starts another. */
  close(): void {
    this.#server?.stop(new GaveUp("the client was closed"));
  }

  #exchange(event: Event): Promise<Reply> {
    if (!this.#server?.isRunning) this.#server = new Server(this.#command);
    return this.#server.exchange(event, this.#timeoutMs);
  }
}

/** The wait was given up, so trying again is not wanted. */
class GaveUp extends Error {}

/** One process, and the events that wait for its replies. */
class Server {
  isRunning = true;
  readonly #child: ChildProcessByStdio<Writable, Readable, null>;
  readonly #waiting = new Map<number, { resolve(reply: Reply): void; reject(error: Error): void }>();
  #lastId = 0;
  #unfinishedLine = "";

  constructor([program, ...args]: [string, ...string[]]) {
    const child = spawn(locate(program), args, { stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
    this.#child = child;
    child.on("error", (error) => this.stop(error));
    child.stdin.on("error", (error) => this.stop(error));
    child.stdout.setEncoding("utf8");
    child.stdout.on("data", (text: string) => this.#read(text));
    child.stdout.on("error", (error) => this.stop(error));
    child.stdout.on("close", () => this.stop(new Error(`${program} ended`)));
    // An idle process must not keep Node running. It ends by itself when its input closes.
    // In Bun the pipes are no sockets.
    for (const handle of [child, child.stdin, child.stdout] as Partial<Pick<Socket, "unref">>[])
      handle.unref?.();
  }

  async exchange(event: Event, timeoutMs: number): Promise<Reply> {
    const id = ++this.#lastId;
    const line = JSON.stringify({ ...event, id }, wellFormed);
    const timer = setTimeout(() => this.stop(new GaveUp(`no reply in ${timeoutMs} ms`)), timeoutMs);
    try {
      return await new Promise((resolve, reject) => {
        this.#waiting.set(id, { resolve, reject });
        this.#child.stdin.write(`${line}\n`);
      });
    } finally {
      clearTimeout(timer);
      this.#waiting.delete(id);
    }
  }

  stop(reason: Error): void {
    this.isRunning = false;
    // With an event under way it may hang. Otherwise it is left to record its last reply.
    if (this.#waiting.size > 0) this.#child.kill("SIGKILL");
    this.#child.stdin.destroy();
    for (const { reject } of this.#waiting.values()) reject(reason);
  }

  /** Not with `node:readline`, which from Node 24 also ends a line at a U+2028 inside a JSON string. */
  #read(text: string): void {
    const lines = (this.#unfinishedLine + text).split("\n");
    this.#unfinishedLine = lines.pop() ?? "";
    for (const line of lines) this.#receive(line);
  }

  #receive(line: string): void {
    try {
      const { id, ...reply } = JSON.parse(line);
      // Replies come in order, and a line that could not be read gets one with no id.
      const [oldest] = this.#waiting.keys();
      const key = id ?? oldest;
      this.#waiting.get(key)?.resolve(reply);
      this.#waiting.delete(key);
    } catch {
      this.stop(new Error("the reply is not JSON"));
    }
  }
}

/** Half a character has no UTF-8 form. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed() : value;
}

function commandOf(event: Event): string {
  const call = "input" in event ? event.input : event;
  return "command" in call && typeof call.command === "string" ? call.command : "";
}

/** Turns each span in the reply from UTF-8 bytes of the command into UTF-16 units. */
function convertSpans({ findings = [], answer }: Reply, command: string): void {
  const all = [...findings, ...(answer?.diagnostics ?? [])];
  const edits = all.flatMap((finding) => finding.fix?.edits ?? []);
  const placed = [...all, ...edits, ...(answer?.segments ?? []), ...(answer?.probe?.reasons ?? [])];
  if (placed.length === 0 || Buffer.byteLength(command) === command.length) return;
  const unitAtByte = new Map([[0, 0]]);
  let [bytes, units] = [0, 0];
  for (const character of command) {
    bytes += Buffer.byteLength(character);
    units += character.length;
    unitAtByte.set(bytes, units);
  }
  for (const item of placed) item.span = item.span.map((byte) => unitAtByte.get(byte) ?? units) as Span;
}
