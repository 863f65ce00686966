// One code-server, with the packaged extension installed, serves all tests of the editor.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { startCodeServer } from "../../scripts/lib/code-server.mjs";
import { vsixFile } from "../../scripts/lib/vsix.mjs";
import { TEST_SETTINGS, TIDY_UP } from "./editor.mjs";

export default async function setup({ provide }) {
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "ts-editor-")));
  const env = { TASKSTATE_HOME: path.join(scratch, "home") };
  // Each window starts an extension host, and each check a Node process. These make both start sooner.
  const quickStart = { NODE_COMPILE_CACHE: path.join(scratch, "compiled"), NODE_EXTRA_CA_CERTS: undefined };
  const server = await startCodeServer({
    scratch,
    vsix: [vsixFile],
    // Opening one of these then loads no grammar and starts no language server.
    settings: {
      ...TEST_SETTINGS,
      "files.associations": { "*.js": "plaintext", "TASK_STATE.md": "plaintext", "*.task.md": "plaintext" },
    },
    env: { ...env, ...quickStart },
  });
  fs.writeFileSync(path.join(scratch, "user", "User", "keybindings.json"), JSON.stringify([TIDY_UP]));
  provide("editor", { url: server.url, env, scratch });
  return async () => {
    await server.stop();
    fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  };
}
