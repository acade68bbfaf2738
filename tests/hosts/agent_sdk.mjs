// A program on the Claude Agent SDK. It takes the SDK's path and, as JSON, the options of its one query.

const [sdk, options] = process.argv.slice(2);
const { query } = await import(sdk);

for await (const message of query({ prompt: "go", options: JSON.parse(options) })) {
  if (message.type === "result" && message.is_error) throw new Error(JSON.stringify(message));
}
