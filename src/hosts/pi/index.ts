// Carries Pi's events to `whither serve`, which makes every decision, and applies its replies.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type EventKind, type Reply, Whither } from "../../../clients/typescript/client.ts";

const COMMAND: [string, ...string[]] = ["whither", "serve", "--host", "pi"];
const TOOLS = new Set(["bash", "read", "edit", "write", "grep", "ls", "find"]);
// Images, and what is kept for display only.
const NOT_TEXT = new Set(["data", "details"]);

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

export default function whither(pi: ExtensionAPI): void {
  const client = new Whither({ command: COMMAND });
  let historyChanged = true;
  let section: string | undefined;
  const followUps = new Set<string>();

  /** Never rejects, because a throw in `tool_call` would block the tool. */
  async function ask(ctx: ExtensionContext, kind: EventKind): Promise<Reply> {
    try {
      const settings = pi.getSettings();
      const reply = await client.send({
        ...kind,
        conversation: ctx.sessionManager.getSessionId(),
        dir: ctx.cwd,
        shell: settings.shellPath,
        prefix: settings.shellCommandPrefix,
        elsewhere: pi
          .getAllTools()
          .some((tool) => tool.name === "bash" && tool.sourceInfo.source !== "builtin"),
        history: historyChanged ? history(ctx) : undefined,
      });
      if (!reply.error) historyChanged = false;
      return reply;
    } catch (error) {
      return { error: String(error) };
    }
  }

  function tell(content: string | undefined): void {
    // Without `triggerTurn: false`, parallel calls would get one message into each request.
    if (content) pi.sendMessage({ customType: "whither", content, display: false }, { triggerTurn: false });
  }

  const noteChange = (): void => {
    historyChanged = true;
  };
  pi.on("session_start", noteChange);
  pi.on("session_compact", noteChange);
  pi.on("session_tree", noteChange);
  pi.on("session_shutdown", () => client.close());

  pi.on("before_agent_start", async ({ systemPromptOptions: options }, ctx) => {
    const forced = options.forceSystemPrompt !== undefined;
    const { instruction, context } = await ask(ctx, { event: forced ? "start" : "prompt" });
    section = instruction;
    if (instruction) options.sections.working_directory = instruction;
    return context ? { message: { customType: "whither", content: context, display: false } } : undefined;
  });

  pi.on("agent_start", async (_event, ctx) => {
    // An extension that ran after this one may have replaced the prompt.
    if (!section || ctx.getSystemPrompt().includes(section)) return;
    noteChange();
    tell((await ask(ctx, { event: "start" })).context);
  });

  pi.on("tool_call", async ({ toolName: tool, toolCallId: call, input }, ctx) => {
    if (!TOOLS.has(tool)) return undefined;
    const reply = await ask(ctx, { event: "before", tool, call, input });
    if (reply.refusal) return { block: true, reason: reply.refusal };
    if (reply.command) Object.assign(input, { command: reply.command });
    if (reply.follow_up) followUps.add(call);
    tell(reply.context);
    return undefined;
  });

  pi.on("tool_result", async ({ toolCallId: call, content }, ctx) => {
    if (!followUps.delete(call)) return;
    tell((await ask(ctx, { event: "after", call, output: texts(content).join("\n") })).context);
  });

  pi.registerCommand("list-context", {
    description: "List the instruction files that this conversation has loaded, and why",
    handler: async (_args, ctx) => {
      const { context } = await ask(ctx, { event: "list" });
      ctx.ui.notify(context ?? "whither did not answer; run `whither doctor`", context ? "info" : "warning");
    },
  });
}
