import { expect, test } from "vitest";
import { testCommandsIn } from "../../src/core/check/io/suggested-checks";
import { folder } from "../support/project.mjs";

test.each([
  [{}, /^python3? -m pytest$/],
  [{ ".venv/pyvenv.cfg": "" }, /^\.venv.(?:bin|Scripts).python -m pytest$/],
  [{ "venv/notes.txt": "" }, /^python3? -m pytest$/],
  [{ ".venv/pyvenv.cfg": "", "uv.lock": "" }, /^uv run python -m pytest$/],
])("beside %j, the suggested command is %s", (files, command) => {
  expect(testCommandsIn(folder({ "tests/test_lamp.py": "", ...files }).dir)[0]).toMatch(command);
});
