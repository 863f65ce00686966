// The shop of shop.mjs in shell, where a run of the tests costs next to nothing.
import { repository, TASK } from "./project.mjs";
import { provenTask } from "./shop.mjs";

export const RUN = "sh test/run.sh";

/** Prints TAP for the given test files, or for all. A test that ends with 77 is skipped. */
const RUNNER = `. ./src/shop.sh
count=0
failed=0
check() {
  count=$((count + 1))
  eval "$2"
  case $? in
    0) echo "ok $count - $1" ;;
    77) echo "ok $count - $1 # SKIP" ;;
    *) echo "not ok $count - $1"; failed=1 ;;
  esac
}
echo "TAP version 13"
for file in \${*:-test/*.test.sh}; do . "./$file"; done
echo "1..$count"
exit $failed
`;

/** Each case is a name and a command that has to succeed. */
export const testFile = (cases) =>
  Object.entries(cases)
    .map(([name, holds]) => `check "${name}" '${holds}'\n`)
    .join("");

export const TOTAL = { "totals add up": '[ "$(total 2 3)" = 5 ]' };

export const SHOP = {
  "src/shop.sh": "total() { echo $(($1 - $2)); }\nlabel() { echo $1; }\n",
  "test/run.sh": RUNNER,
  "test/label.test.sh": testFile({ "labels are trimmed": '[ "$(label " a ")" = "a" ]' }),
};

/** A project whose `total` subtracts, with one passing test that does not notice. */
export const shop = (criteria = [["Totals add up", RUN]], options = {}) =>
  repository({ ...SHOP, [TASK]: provenTask(criteria, options), ...options.files }, options.env);

export const fixTotal = (project) => project.replace("src/shop.sh", "$1 - $2", "$1 + $2");
export const breakLabel = (project) => project.replace("src/shop.sh", "echo $1;", 'echo "$1";');
export const addTotalTest = (project) => project.write({ "test/total.test.sh": testFile(TOTAL) });

/** Runs everything, and gives what the verdict rests on, the first finding's message and the whole status. */
export function outcome(project, ...args) {
  project.cli(...(args.length > 0 ? args : ["run"]));
  const status = project.status();
  return {
    verdict: status.verdict,
    baselines: status.criteria.map(({ baseline }) => baseline),
    findings: status.findings.map(({ kind }) => kind),
    next: status.next.action,
    message: status.findings[0]?.message,
    status,
  };
}
