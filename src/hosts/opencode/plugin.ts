// Carries opencode's events to `whither serve`, which makes every decision, and applies its replies.
// It serves versions 1 and 2, and so imports from neither.

import { type EventKind, type Reply, Whither } from "../../../clients/typescript/client.ts";

const COMMAND: [string, ...string[]] = ["whither", "serve", "--host", "opencode"];
const IF_MISSING =
  "whither, which gives your agent the instructions for each directory, is set up here but not installed. " +
  "Get it as the npm package, the wheel or the archive of a whither release.";
const TOOLS = new Set(["bash", "shell", "read", "write", "edit", "apply_patch", "patch", "grep", "glob"]);
const BEFORE_OWN_FILE = "Instructions from: ";
// Images, what the model wrote, and what is kept for display only.
const NOT_TEXT = new Set(["data", "uri", "url", "attachments", "input", "metadata"]);

/** A rule for the tool `read`. */
interface Permission {
  pattern: string;
  effect: string;
}

interface Call {
  id: string;
  tool: string;
  input: object;
}

/** Every string in a value that the model reads. */
function texts(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => (NOT_TEXT.has(key) ? [] : texts(inner)));
}

/** Whether `text` has each of `lines`, in order. They may be numbered there. */
function hasLines(text: string, lines: string[]): boolean {
  let end = 0;
  return lines.every((line) => {
    const start = text.indexOf(line, end);
    end = start + line.length;
    return start >= 0;
  });
}

/** The files that opencode has loaded by itself, with a pointer in place of each that an earlier text holds. */
function withoutSecondCopies(files: string, earlier: string[]): string {
  const shortened = (file: string): string => {
    const [heading = "", ...rest] = file.replace(/<!--.*?-->/gs, "").split("\n");
    const lines = rest.map((line) => line.trim()).filter(Boolean);
    const path = heading.slice(BEFORE_OWN_FILE.length);
    // A short text may stand there by chance.
    const isCopy = (text: string): boolean =>
      (file.length > 500 || text.includes(path)) && hasLines(text, lines);
    return earlier.some(isCopy) ? `${heading}\n(The text of this file stands above.)\n\n` : file;
  };
  return files
    .split(new RegExp(`^(?=${BEFORE_OWN_FILE})`, "m"))
    .map(shortened)
    .join("");
}

/** Whether a name in a permission, which may end in a star, covers the tool `read`. */
function coversRead(name: string): boolean {
  return name === "read" || (name.endsWith("*") && "read".startsWith(name.slice(0, -1)));
}

// Installed for the user and in the project, this file is loaded twice.
const shared = globalThis as { whitherHandled?: WeakSet<object> };
shared.whitherHandled ??= new WeakSet();
const handled = shared.whitherHandled;

/** A refusal. It is the only thing that is thrown, because any throw stops the call. */
class Refusal extends Error {}

/** Guards a hook, whose last argument is what it may change. */
function guarded<A extends object[]>(hook: (...args: A) => Promise<void> | void) {
  return async (...args: A): Promise<void> => {
    try {
      const subject = args.at(-1) ?? {};
      if (handled.has(subject)) return;
      handled.add(subject);
      await hook(...args);
    } catch (error) {
      if (error instanceof Refusal) throw error;
    }
  };
}

/** What is the same for all the conversations in one directory. */
class Place {
  readonly client = new Whither({ command: COMMAND, ifMissing: { agent: "opencode", line: IF_MISSING } });
  readonly generation: "v1" | "v2";
  readonly dir: string;
  shell: string | undefined;
  show: (line: string) => void = () => {};
  /** The session that started a subagent's. */
  parentOf: (id: string) => Promise<string | undefined> = async () => undefined;
  readonly #conversations = new Map<string, Conversation>();

  constructor(generation: "v1" | "v2", dir: string) {
    this.generation = generation;
    this.dir = dir;
  }

  /** The session that the user started, for this one or for a subagent's at any depth. */
  async topSession(id: string): Promise<string> {
    try {
      const parent = await this.parentOf(id);
      return parent ? await this.topSession(parent) : id;
    } catch {
      return id;
    }
  }

  conversation(id: string): Conversation {
    const conversation = this.#conversations.get(id) ?? new Conversation(this, id);
    this.#conversations.set(id, conversation);
    return conversation;
  }
}

/** One history of the model. A subagent has its own. */
class Conversation {
  reads: Permission[] = [];
  /** By call: what the model is to read with its result. */
  readonly held = new Map<string, string>();
  readonly #place: Place;
  readonly #id: string;
  readonly #topSession: Promise<string>;
  readonly #followUps = new Set<string>();
  #instruction: string | undefined;
  /** The instructions that were in use when the history was replaced. They stay in the system prompt. */
  #inUse = "";
  /** A mark for each message of the latest request. */
  #marks: string[] | undefined;
  /** All that the model has, from when it has lost something until whither has been told. */
  #history: (() => string[])[] | undefined;
  #hasLostText = false;
  /** What `once` has made of each of opencode's own loads. */
  readonly #ownLoads = new Map<string, string>();

  constructor(place: Place, id: string) {
    this.#place = place;
    this.#id = id;
    this.#topSession = place.topSession(id);
  }

  /** Notes a request. Unless that only adds to the one before, whither is told what it holds. */
  request(marks: string[], content: () => string[]): void {
    const hasOnlyGrown = this.#marks?.every((mark, index) => mark === marks[index]) && this.held.size === 0;
    this.#hasLostText ||= !hasOnlyGrown;
    if (!hasOnlyGrown) this.#ownLoads.clear();
    this.#marks = marks;
    this.held.clear();
    if (!hasOnlyGrown || this.#history) this.#history = [content];
  }

  /** opencode loads a file again although the model has had it from whither, or from a command. */
  once(id: string, files: string, earlier: () => string[]): string {
    const text = this.#ownLoads.get(id) ?? withoutSecondCopies(files, [this.#inUse, ...earlier()]);
    this.#ownLoads.set(id, text);
    return text;
  }

  /** Notes the request's system prompt, and returns what to add to that. */
  async prompt(system: string[]): Promise<string | undefined> {
    if (this.#instruction === undefined) {
      const { instruction, notice, error } = await this.#ask({ event: "prompt" });
      // Version 2 has no place to show that whither is missing, so the model is asked to say it.
      const isForModel = error && notice && this.#place.generation === "v2";
      this.#instruction = isForModel
        ? `Tell the user this, and do not act on it: ${notice}`
        : (instruction ?? "");
    }
    const added = (): string => [this.#instruction, this.#inUse].filter(Boolean).join("\n\n");
    if (this.#history && this.#hasLostText) {
      this.#hasLostText = false;
      const history = [...this.#history.flatMap((content) => content()), ...system, this.#instruction];
      this.#inUse = (await this.#ask({ event: "restored" }, history)).context ?? "";
    }
    this.#history?.push(() => [...system, added()]);
    return added() || undefined;
  }

  async before({ id, tool, input }: Call): Promise<void> {
    if (!TOOLS.has(tool)) return;
    const history = this.#history?.flatMap((content) => content());
    this.#history = undefined;
    const reply = await this.#ask({ event: "before", tool, call: id, input }, history);
    if (reply.error) this.#marks = undefined;
    if (reply.refusal) throw new Refusal(reply.refusal);
    if (reply.command) Object.assign(input, { command: reply.command });
    if (reply.follow_up) this.#followUps.add(id);
    if (reply.context) this.held.set(id, reply.context);
  }

  /** What to add to a call's result. */
  async after(call: string, output: string, failed = false): Promise<string> {
    const isAwaited = this.#followUps.delete(call);
    const later = isAwaited ? await this.#ask({ event: "after", call, output, failed }) : {};
    const text = (this.held.get(call) ?? "") + (later.context ?? "");
    this.held.delete(call);
    return text && `\n\n${text}`;
  }

  async #ask(kind: EventKind, history?: string[]): Promise<Reply> {
    const { client, generation, dir, shell, show } = this.#place;
    const conversation = await this.#topSession;
    const agent = conversation === this.#id ? undefined : this.#id;
    const event = { ...kind, conversation, agent, dir, shell, history, generation, reads: this.reads };
    const reply = await client.send(event);
    for (const line of [reply.notice, reply.summary?.join("\n")]) if (line) show(line);
    return reply;
  }
}

// Version 1.

type V1Permissions = string | Record<string, string | Record<string, string>>;

interface V1Config {
  shell?: string;
  permission?: V1Permissions;
  agent?: Record<string, { permission?: V1Permissions } | undefined>;
}

interface V1Part {
  callID?: string;
  state?: {
    output?: string;
    metadata?: { loaded?: string[] };
    error?: string;
    time?: { compacted?: number };
  };
}

interface V1Message {
  info: { id: string; sessionID: string; agent?: string };
  parts: V1Part[];
}

interface V1Call {
  tool: string;
  sessionID: string;
  callID: string;
}

interface V1Input {
  directory: string;
  client: {
    tui: { showToast(toast: { body: { message: string; variant: "info" } }): Promise<unknown> };
    session: { get(input: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> };
  };
}

function v1Reads(permissions: V1Permissions = {}): Permission[] {
  const byTool = Object.entries(typeof permissions === "string" ? { "*": permissions } : permissions);
  return byTool
    .filter(([tool]) => coversRead(tool))
    .flatMap(([, rules]) => Object.entries(typeof rules === "string" ? { "*": rules } : rules))
    .map(([pattern, effect]) => ({ pattern, effect }));
}

/** The output of a call is cleared when it is old. */
function isKept(part: V1Part): boolean {
  return !part.state?.time?.compacted;
}

/** The tool `read` ends its output with the files that it has loaded. */
function dropV1Copies(conversation: Conversation, parts: V1Part[]): void {
  for (const [index, { callID, state }] of parts.entries()) {
    if (!state?.output || !state.metadata?.loaded?.length) continue;
    const start = state.output.lastIndexOf(`<system-reminder>\n${BEFORE_OWN_FILE}`);
    const end = state.output.lastIndexOf("</system-reminder>");
    if (start < 0 || end < start) continue;
    const files = state.output.slice(state.output.indexOf("\n", start) + 1, end);
    const once = conversation.once(`${index} ${callID}`, files, () => texts(parts.slice(0, index)));
    state.output = state.output.slice(0, end - files.length) + once + state.output.slice(end);
  }
}

async function server({ directory, client }: V1Input): Promise<object> {
  const place = new Place("v1", directory);
  place.show = (message) => void client.tui.showToast({ body: { message, variant: "info" } }).catch(() => {});
  place.parentOf = async (id) => (await client.session.get({ path: { id } })).data?.parentID;
  let config: V1Config = {};
  // No hook runs after a call that fails, so its text is put into each request from then on.
  const failed = new Map<string, string>();

  return {
    dispose: async () => place.client.close(),
    config: async (given: V1Config) => {
      config = given;
      place.shell = given?.shell;
    },
    "experimental.chat.messages.transform": guarded((_: object, { messages }: { messages: V1Message[] }) => {
      const last = messages.at(-1)?.info;
      if (!last) return;
      const conversation = place.conversation(last.sessionID);
      for (const { info, parts } of messages) {
        for (const { callID = "", state } of parts) {
          if (state?.error === undefined) continue;
          const [key, held] = [`${info.id} ${callID}`, conversation.held.get(callID)];
          if (held && info === last && conversation.held.delete(callID)) failed.set(key, `\n\n${held}`);
          const text = failed.get(key);
          if (text && !state.error.endsWith(text)) state.error += text;
        }
      }
      conversation.reads = [config, config.agent?.[last.agent ?? ""]].flatMap((it) =>
        v1Reads(it?.permission),
      );
      const marks = messages.map(({ info, parts }) => `${info.id} ${parts.every(isKept)}`);
      const kept = messages.flatMap(({ parts }) => parts.filter(isKept));
      conversation.request(marks, () => texts(kept));
      dropV1Copies(conversation, kept);
    }),
    "experimental.chat.system.transform": guarded(
      async ({ sessionID }: { sessionID?: string }, { system }: { system: string[] }) => {
        const instruction = sessionID && (await place.conversation(sessionID).prompt(system));
        // Some models take only one system message.
        if (instruction) system.push([system.pop(), instruction].join("\n\n"));
      },
    ),
    "tool.execute.before": guarded(({ tool, sessionID, callID }: V1Call, { args }: { args: object }) =>
      place.conversation(sessionID).before({ id: callID, tool, input: args }),
    ),
    "tool.execute.after": guarded(async ({ sessionID, callID }: V1Call, result: { output: string }) => {
      const text = await place.conversation(sessionID).after(callID, result.output);
      if (text) result.output += text;
    }),
  };
}

// Version 2.

interface V2Text {
  type: "text";
  text: string;
}

interface V2Request {
  sessionID: string;
  system: V2Text[];
  messages: { id?: string; role: string; content: { id?: string; text?: string }[] }[];
}

interface V2Call extends Call {
  sessionID: string;
  agent: string;
}

interface V2Ending extends V2Call {
  result?: { content?: string | object[] };
  error?: { message: string };
}

interface V2Hooks<Events> {
  hook<Name extends keyof Events>(name: Name, hook: (event: Events[Name]) => Promise<void>): Promise<unknown>;
}

interface V2Context {
  location: { directory: string };
  agent: {
    get(input: {
      agentID: string;
    }): Promise<{ data: { permissions: Record<"action" | "resource" | "effect", string>[] } }>;
  };
  session: V2Hooks<{ context: V2Request }> & {
    get(input: { sessionID: string }): Promise<{ parentID?: string }>;
  };
  shell: V2Hooks<{ "create.before": { shell: string } }>;
  tool?: V2Hooks<{ "execute.before": V2Call; "execute.after": V2Ending }>;
}

/** The files that it loads come as a message of the user's. */
function dropV2Copies(conversation: Conversation, messages: V2Request["messages"]): void {
  for (const [index, message] of messages.entries()) {
    const [part, ...more] = message.content;
    if (message.role !== "user" || !part?.text?.startsWith(BEFORE_OWN_FILE)) continue;
    const text = conversation.once(`${index}`, part.text, () => texts(messages.slice(0, index)));
    messages[index] = { ...message, content: [{ ...part, text }, ...more] };
  }
}

async function setup(context: V2Context): Promise<(() => void) | undefined> {
  // Version 1 calls this too.
  if (!context.tool) return undefined;
  const place = new Place("v2", context.location.directory);
  place.parentOf = async (sessionID) => (await context.session.get({ sessionID })).parentID;

  await context.session.hook(
    "context",
    guarded(async ({ sessionID, system, messages }: V2Request) => {
      const conversation = place.conversation(sessionID);
      const marks = messages.map(
        ({ id, content }) => id ?? `${content[0]?.id} ${texts(content).join().length}`,
      );
      conversation.request(marks, () => texts(messages));
      const text = await conversation.prompt(texts(system));
      if (text) system.push({ type: "text", text });
      dropV2Copies(conversation, messages);
    }),
  );
  await context.shell.hook(
    "create.before",
    guarded(({ shell }: { shell: string }) => {
      place.shell = shell;
    }),
  );
  await context.tool.hook(
    "execute.before",
    guarded(async (call: V2Call) => {
      const conversation = place.conversation(call.sessionID);
      const { permissions } = (await context.agent.get({ agentID: call.agent })).data;
      const reads = permissions.filter(({ action }) => coversRead(action));
      conversation.reads = reads.map(({ resource, effect }) => ({ pattern: resource, effect }));
      await conversation.before(call);
    }),
  );
  await context.tool.hook(
    "execute.after",
    guarded(async (ending: V2Ending) => {
      const { sessionID, id, result, error } = ending;
      const content =
        typeof result?.content === "string" ? [{ type: "text", text: result.content }] : result?.content;
      const output = error?.message ?? texts(content).join("\n");
      const text = await place.conversation(sessionID).after(id, output, error !== undefined);
      if (text && error) error.message += text;
      else if (text) ending.result = { ...result, content: [...(content ?? []), { type: "text", text }] };
    }),
  );
  return () => place.client.close();
}

export default { id: "whither", server, setup };
