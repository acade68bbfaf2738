// Carries Pi's events to `whither serve`, which makes every decision, and applies its replies.

import type {
  AgentStartEvent,
  BeforeAgentStartEvent,
  ExtensionAPI,
  ExtensionContext,
  SessionCompactEvent,
  ToolCallEvent,
  ToolResultEvent,
} from "@earendil-works/pi-coding-agent";
import { type EventKind, type Reply, Whither } from "../../../clients/typescript/client.ts";

const COMMAND: [string, ...string[]] = ["whither", "serve", "--host", "pi"];
const IF_MISSING =
  "whither, which gives your agent the instructions for each directory, is set up here but not installed. " +
  "Get it as the npm package, the wheel or the archive of a whither release.";
const TOOLS = new Set(["bash", "powershell", "read", "edit", "write", "grep", "ls", "find"]);
// Images, and what is kept for display only.
const NOT_TEXT = new Set(["data", "details"]);

// Installed both as a package and by `whither install`, this file is loaded twice.
const shared = globalThis as { whitherHandled?: WeakSet<object> };
shared.whitherHandled ??= new WeakSet();
const handled = shared.whitherHandled;

/** Every string in a value that the model reads. */
function texts(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => (NOT_TEXT.has(key) ? [] : texts(inner)));
}

/** What the model has. The log's system messages are earlier states of the prompt. */
function history(ctx: ExtensionContext): string[] {
  const { messages } = ctx.sessionManager.buildSessionProjection();
  return [ctx.getSystemPrompt(), ...texts(messages.filter((message) => message.role !== "system"))];
}

/** Whether the command line turns instruction files off. */
function hasNoContextFlag(): boolean {
  return process.argv.some((word) => word === "--no-context-files" || word === "-nc");
}

/** A program that embeds Pi has no such flag, but its prompt then lacks files that Pi would load. */
async function lacksContextFiles(cwd: string, loaded: unknown[] | undefined): Promise<boolean> {
  if (loaded?.length) return false;
  // Not at the top: an old Pi has another name, and must still be able to load this file.
  const { getAgentDir, loadProjectContextFiles } = await import("@earendil-works/pi-coding-agent");
  return loadProjectContextFiles({ cwd, agentDir: getAgentDir() }).length > 0;
}

function tellPerson(ctx: ExtensionContext, line: string): void {
  if (ctx.hasUI) ctx.ui.notify(line, "warning");
  else console.error(line);
}

export default function whither(pi: ExtensionAPI): void {
  const client = new Whither({ command: COMMAND, ifMissing: { agent: "pi", line: IF_MISSING } });
  let historyChanged = true;
  let section: string | undefined;
  const followUps = new Set<string>();

  let noInstructions = hasNoContextFlag();
  let isOff = false;

  /**
   * Guards a handler, because a throw in `tool_call` would block the tool. The client throws nothing, so a
   * throw means that Pi is not as this extension knows it.
   */
  function guarded<E, R>(handle: (event: E, ctx: ExtensionContext) => Promise<R>) {
    return async (event: E, ctx: ExtensionContext): Promise<R | undefined> => {
      try {
        return isOff ? undefined : await handle(event, ctx);
      } catch (error) {
        isOff = true;
        tellPerson(ctx, `whither is off: it does not know this version of Pi (${error})`);
        return undefined;
      }
    };
  }

  async function ask(ctx: ExtensionContext, kind: EventKind): Promise<Reply> {
    const settings = pi.getSettings();
    const shellTool = "tool" in kind && kind.tool === "powershell" ? "powershell" : "bash";
    const reply = await client.send({
      ...kind,
      conversation: ctx.sessionManager.getSessionId(),
      dir: ctx.cwd,
      shell: settings.shellPath,
      prefix: shellTool === "bash" ? settings.shellCommandPrefix : undefined,
      elsewhere: pi
        .getAllTools()
        .some((tool) => tool.name === shellTool && tool.sourceInfo.source !== "builtin"),
      no_instructions: noInstructions,
      history: historyChanged ? [section ?? "", ...history(ctx)] : undefined,
    });
    if (!reply.error) historyChanged = false;
    if (reply.notice) tellPerson(ctx, reply.notice);
    if (reply.summary && ctx.hasUI) ctx.ui.notify(reply.summary.join("\n"), "info");
    return reply;
  }

  function tell(content: string | undefined): void {
    // Without `triggerTurn: false`, parallel calls would get one message into each request.
    if (content) pi.sendMessage({ customType: "whither", content, display: false }, { triggerTurn: false });
  }

  const noteChange = (): void => {
    historyChanged = true;
  };
  pi.on("session_start", noteChange);
  pi.on("session_tree", noteChange);
  pi.on("session_shutdown", () => client.close());

  pi.on(
    "session_compact",
    guarded(async (_event: SessionCompactEvent, ctx) => {
      noteChange();
      tell((await ask(ctx, { event: "restored" })).context);
    }),
  );

  pi.on(
    "before_agent_start",
    guarded(async ({ systemPromptOptions: options }: BeforeAgentStartEvent, ctx) => {
      noInstructions = hasNoContextFlag() || (await lacksContextFiles(ctx.cwd, options.contextFiles));
      const forced = options.forceSystemPrompt !== undefined;
      const { instruction, context } = await ask(ctx, { event: forced ? "start" : "prompt" });
      section = instruction;
      if (instruction) options.sections.working_directory = instruction;
      return context ? { message: { customType: "whither", content: context, display: false } } : undefined;
    }),
  );

  pi.on(
    "agent_start",
    guarded(async (_event: AgentStartEvent, ctx) => {
      // An extension that ran after this one may have replaced the prompt.
      if (!section || ctx.getSystemPrompt().includes(section)) return;
      section = undefined;
      noteChange();
      tell((await ask(ctx, { event: "start" })).context);
    }),
  );

  pi.on(
    "tool_call",
    guarded(async ({ toolName: tool, toolCallId: call, parentToolCallId, input }: ToolCallEvent, ctx) => {
      if (!TOOLS.has(tool) || handled.has(input)) return undefined;
      handled.add(input);
      const reply = await ask(ctx, { event: "before", tool, call, input, nested: Boolean(parentToolCallId) });
      if (reply.refusal) return { block: true, reason: reply.refusal };
      if (reply.command) Object.assign(input, { command: reply.command });
      if (reply.follow_up) followUps.add(call);
      tell(reply.context);
      return undefined;
    }),
  );

  pi.on(
    "tool_result",
    guarded(async ({ toolCallId: call, content, isError: failed }: ToolResultEvent, ctx) => {
      if (!followUps.delete(call)) return;
      const output = texts(content).join("\n");
      tell((await ask(ctx, { event: "after", call, output, failed })).context);
    }),
  );

  pi.registerCommand("list-context", {
    description: "List the instruction files that this conversation has loaded, and why",
    handler: async (_args, ctx) => {
      const context = await guarded(async () => (await ask(ctx, { event: "list" })).context)(undefined, ctx);
      ctx.ui.notify(context ?? "whither did not answer; run `whither doctor`", context ? "info" : "warning");
    },
  });
}
