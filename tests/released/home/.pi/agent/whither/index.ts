// Carries Pi's events to `whither hook pi`, which makes every decision, and applies its replies.

import { execFile } from "node:child_process";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

const COMMAND: [string, ...string[]] = ["/scratch/bin/whither", "hook", "pi"];
const TOOLS = new Set(["bash", "read", "edit", "write", "grep", "ls", "find"]);
// Images, and what is kept for display only.
const NOT_TEXT = new Set(["data", "details"]);
const TIMEOUT_MS = 10_000;

interface Reply {
  context?: string;
  instruction?: string;
  refusal?: string;
  command?: string;
  follow_up?: boolean;
}

/** Never rejects, because a throw in `tool_call` would block the tool. */
async function run(payload: () => object): Promise<Reply | undefined> {
  try {
    const input = JSON.stringify(payload(), (key, value) => (NOT_TEXT.has(key) ? undefined : value));
    const [binary, ...args] = COMMAND;
    const output = await new Promise<string>((resolve, reject) => {
      const options = { timeout: TIMEOUT_MS, killSignal: "SIGKILL", windowsHide: true } as const;
      const child = execFile(binary, args, options, (error, out) => (error ? reject(error) : resolve(out)));
      child.stdin?.on("error", reject).end(input);
    });
    return JSON.parse(output) ?? undefined;
  } catch {
    return undefined;
  }
}

/** What the model has. The log's system messages are earlier states of the prompt. */
function history(ctx: ExtensionContext): unknown[] {
  const { messages } = ctx.sessionManager.buildSessionProjection();
  return [ctx.getSystemPrompt(), ...messages.filter((message) => message.role !== "system")];
}

export default function whither(pi: ExtensionAPI): void {
  let historyChanged = true;
  let section: string | undefined;
  const followUps = new Set<string>();

  async function ask(ctx: ExtensionContext, event: string, fields: object = {}): Promise<Reply> {
    const reply = await run(() => ({
      event,
      conversation: ctx.sessionManager.getSessionId(),
      dir: ctx.cwd,
      shell: pi.getSettings().shellPath,
      prefix: pi.getSettings().shellCommandPrefix,
      elsewhere: pi
        .getAllTools()
        .some((tool) => tool.name === "bash" && tool.sourceInfo.source !== "builtin"),
      history: historyChanged ? history(ctx) : undefined,
      ...fields,
    }));
    if (reply) historyChanged = false;
    return reply ?? {};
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

  pi.on("before_agent_start", async ({ systemPromptOptions: options }, ctx) => {
    const forced = options.forceSystemPrompt !== undefined;
    const { instruction, context } = await ask(ctx, forced ? "start" : "prompt");
    section = instruction;
    if (instruction) options.sections.working_directory = instruction;
    return context ? { message: { customType: "whither", content: context, display: false } } : undefined;
  });

  pi.on("agent_start", async (_event, ctx) => {
    // An extension that ran after this one may have replaced the prompt.
    if (!section || ctx.getSystemPrompt().includes(section)) return;
    noteChange();
    tell((await ask(ctx, "start")).context);
  });

  pi.on("tool_call", async ({ toolName: tool, toolCallId: call, input }, ctx) => {
    if (!TOOLS.has(tool)) return undefined;
    const reply = await ask(ctx, "before", { tool, call, input });
    if (reply.refusal) return { block: true, reason: reply.refusal };
    if (reply.command) Object.assign(input, { command: reply.command });
    if (reply.follow_up) followUps.add(call);
    tell(reply.context);
    return undefined;
  });

  pi.on("tool_result", async ({ toolCallId: call, content }, ctx) => {
    if (followUps.delete(call)) tell((await ask(ctx, "after", { call, output: content })).context);
  });

  pi.registerCommand("list-context", {
    description: "List the instruction files that this conversation has loaded, and why",
    handler: async (_args, ctx) => {
      const { context } = await ask(ctx, "list");
      ctx.ui.notify(context ?? "whither did not answer; run `whither doctor`", context ? "info" : "warning");
    },
  });
}
