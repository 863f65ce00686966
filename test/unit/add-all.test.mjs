import { expect, test } from "vitest";
import { addAll, applyEdit } from "../../src/core/task/edit/apply-edit";
import { readTask } from "../../src/core/task/read";

const texts = ["Finished", "`a` exited 0", "# no heading", "[ ] no box", "key: value", "Last", "Very last"];

test.each([
  "# T\n\n- [x] a\n",
  "# T\r\n\r\n* [x] a\r\n\r\n## Completion record\r\n1. Old\r\n\r\n## Notes\r\nMine",
  "task_id: t\nacceptance:\n  - a\n",
  '{\n  "task_id": "t",\n  "acceptance": ["a"]\n}\n',
])("adding many items gives what adding each does, in %j", (text) => {
  const reading = readTask(text);
  const oneByOne = texts.map((each) => ({ kind: "add", field: "completion", item: { text: each } }));
  expect(addAll(reading, "completion", texts).text).toBe(oneByOne.reduce(applyEdit, reading).text);
});
