import { setTimeout as sleep } from "node:timers/promises";
import { LAMP, repository } from "../../test/support/project.mjs";
import { approve, race, reportRatio } from "./measure.mjs";

const files = Array.from({ length: 50_000 }, (_, index) => [
  `packages/p${index % 50}/src/m${index % 500}/file-${index}.js`,
  `export const n = ${index};\n`,
]);
const large = repository({ ...LAMP, ...Object.fromEntries(files) });
const service = await approve(large);
await service.checks.run(["node check.js"]);
// Git rereads files that are as new as its index, which would flatter the ratio.
await sleep(1100);
large.git("status");
const edit = (round) => large.write({ [files[0][0]]: `export const n = -${round};\n` });
const fresh = async (round) => {
  edit(round);
  const snapshot = await service.snapshot();
  if (snapshot.criteria[0].changed[0] !== files[0][0]) throw new Error("The edit was not seen.");
};
reportRatio(
  "Freshness and findings after an edit, 50,000 files",
  await race(11, fresh, () => void large.git("--no-optional-locks", "status")),
  "`git status`",
  2.5,
);
