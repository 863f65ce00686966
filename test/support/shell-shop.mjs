// The shop and the lamp with checks that start no Node, for tests that are not about a runner.
import { LAMP as NODE_LAMP, repository, TASK } from "./project.mjs";
import { provenTask } from "./shop.mjs";

export const CHECK = "sh test/run.sh";

/** Prints TAP. `is` takes a test's name, and two texts that have to be the same. */
const RUNNER = `. ./src/shop.sh
n=0 code=0
is() {
  n=$((n + 1))
  if [ "$2" = "$3" ]; then echo "ok $n - $1"; else echo "not ok $n - $1"; code=1; fi
}
for file in test/*.test.sh; do . "./$file"; done
echo "1..$n"
exit $code
`;

/** A project whose `total` subtracts, with one passing test that does not notice. */
export const shop = (criteria = [["Totals add up", CHECK]], options = {}) =>
  repository(
    {
      "src/shop.sh": "total() { echo $(($1 - $2)); }\nlabel() { echo $1; }\n",
      "test/run.sh": RUNNER,
      "test/label.test.sh": `is "labels are trimmed" "$(label ' a ')" "a"\n`,
      [TASK]: provenTask(criteria, options),
      ...options.files,
    },
    options.env,
  );

export const fixTotal = (project) => project.replace("src/shop.sh", "$1 - $2", "$1 + $2");
export const breakLabel = (project) => project.replace("src/shop.sh", "echo $1;", 'echo "$1";');
export const addTotalTest = (project) =>
  project.write({ "test/total.test.sh": 'is "totals add up" "$(total 2 3)" 5\n' });

export const IS_ON = "grep -x on lamp.txt";
export const LAMP = { "lamp.txt": "on", [TASK]: NODE_LAMP[TASK].replace("node check.js", IS_ON) };
