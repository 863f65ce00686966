import fs from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { testCommandsIn } from "../../src/core/check/io/suggested-checks";
import { folder } from "../support/project.mjs";
import { onPosix } from "../support/systems.mjs";

test.each([
  [{}, /^python3? -m pytest$/],
  [{ ".venv/pyvenv.cfg": "" }, /^\.venv.(?:bin|Scripts).python -m pytest$/],
  [{ "venv/notes.txt": "" }, /^python3? -m pytest$/],
])("beside %j, the suggested command is %s", (files, command) => {
  expect(testCommandsIn(folder({ "tests/test_lamp.py": "", ...files }).dir)[0]).toMatch(command);
});

test.runIf(onPosix)("a lock file's tool is suggested only where it is installed", () => {
  const tools = folder({ uv: "", "uv.exe": "" });
  const suggested = () => testCommandsIn(folder({ "tests/test_lamp.py": "", "uv.lock": "" }).dir)[0];
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("PATH", tools.dir);
  expect(suggested()).toMatch(/^python3? -m pytest$/);
  fs.chmodSync(tools.path("uv"), 0o755);
  expect(suggested()).toBe("uv run python -m pytest");
});
