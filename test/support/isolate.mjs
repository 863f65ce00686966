// Tests must not see the user's decisions or git settings, nor be taken for an agent that happens to run them.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, afterEach, vi } from "vitest";

// Only the native call spells out a short name such as RUNNER~1.
const scratch = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), "ts-")));
for (const name of Object.keys(process.env)) {
  if (
    /^(?:AI_AGENT|CLAUDE|CODEX|GEMINI|COPILOT|CURSOR|GIT_|GITHUB_|FORCE_COLOR|TASKSTATE_(?:TIMEOUT|HOOKS|LOOP|GIT))/.test(
      name,
    )
  )
    delete process.env[name];
}
// With this set, every Node process first parses the certificates, which takes longer than most commands. No test needs them.
delete process.env.NODE_EXTRA_CA_CERTS;
// On Windows it is `Path`, which a copy of the variables would then hold beside a test's own `PATH`.
const { PATH } = process.env;
delete process.env.PATH;
fs.writeFileSync(
  path.join(scratch, "gitconfig"),
  '[user]\nname = Test\nemail = test@localhost\n[init]\ndefaultBranch = main\n[protocol "file"]\nallow = always\n[core]\nsymlinks = true\n',
);
Object.assign(process.env, {
  PATH,
  TEST_SCRATCH: scratch,
  TASKSTATE_HOME: path.join(scratch, "home"),
  GIT_CONFIG_GLOBAL: path.join(scratch, "gitconfig"),
  GIT_CONFIG_NOSYSTEM: "1",
});

afterEach(() => vi.unstubAllEnvs());
afterAll(() => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
