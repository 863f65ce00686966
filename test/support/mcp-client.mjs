import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { onTestFinished } from "vitest";
import { CLI } from "./project.mjs";

/** Starts the built MCP server in a project, until the test ends. */
export async function connect(project, { env, args = [] } = {}) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [CLI, "mcp", ...args],
      cwd: project.dir,
      env: { ...process.env, ...env },
    }),
  );
  onTestFinished(() => client.close());
  const call = async (name, args = {}, options) => {
    const { content, isError } = await client.callTool({ name, arguments: args }, undefined, options);
    return `${isError ? "ERROR " : ""}${content[0].text}`;
  };
  return { client, call };
}
