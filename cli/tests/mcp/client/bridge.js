// Lets a Rust test drive the official MCP client: one JSON request per line in, one reply per line
// out. The arguments are the server's command line, or its URL and a token.
import process from "node:process";
import { createInterface } from "node:readline";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [command, ...args] = process.argv.slice(2);
const transport = command.startsWith("http://")
  ? new StreamableHTTPClientTransport(new globalThis.URL(command), {
      requestInit: { headers: { Authorization: `Bearer ${args[0]}` } },
    })
  : new StdioClientTransport({ command, args, env: process.env });
// The URI of the folder that the client says it works in, if it says so at all.
let root = process.env.CLIENT_ROOT;
const capabilities = root ? { roots: { listChanged: true } } : {};
const client = new Client({ name: "kg-tests", version: "0" }, { capabilities });
if (root) {
  client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: root }] }));
}
const cancellation = new globalThis.AbortController();

// Anything on the server's standard output that is not a frame ends up here.
const protocolErrors = [];
client.onerror = (error) => protocolErrors.push(String(error));
await client.connect(transport);

const actions = {
  info: () => ({
    server: client.getServerVersion(),
    instructions: client.getInstructions(),
    pid: transport.pid,
  }),
  list: () => client.listTools(),
  call: (call) => client.callTool(call),
  start: (call) => {
    client.callTool(call, undefined, { signal: cancellation.signal }).catch(() => {});
    return client.ping();
  },
  progress: (call) =>
    new Promise((onprogress) => client.callTool(call, undefined, { onprogress }).catch(() => {})),
  resources: () => client.listResources(),
  resource: (uri) => client.readResource({ uri }),
  move: async (uri) => {
    root = uri;
    await client.sendRootsListChanged();
    return client.ping();
  },
  cancel: () => cancellation.abort(),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { action, call } = JSON.parse(line);
  const reply = await Promise.resolve(actions[action](call)).then(
    (result) => ({ result }),
    (error) => ({ error: String(error) }),
  );
  process.stdout.write(`${JSON.stringify({ ...reply, protocolErrors })}\n`);
}
await client.close();
