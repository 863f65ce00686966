// One code-server, with the packaged extension installed, serves all browser tests.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { startCodeServer } from "../../scripts/lib/code-server.mjs";
import { vsixFile } from "../../scripts/lib/vsix.mjs";
import { TEST_SETTINGS } from "./editor.mjs";

export default async function setup({ provide }) {
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "ts-editor-")));
  const env = { TASKSTATE_HOME: path.join(scratch, "home") };
  const server = await startCodeServer({ scratch, vsix: [vsixFile], settings: TEST_SETTINGS, env });
  provide("editor", { url: server.url, env });
  return async () => {
    await server.stop();
    fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  };
}
