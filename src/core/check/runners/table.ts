import type { Tally } from "../test-result";
import { readCargo } from "./cargo";
import { readDotnet } from "./dotnet";
import { readGo } from "./go";
import { readGradle, readMaven } from "./java";
import { readBun, readDeno, readJest, readJsonTotals, readMocha, readPlaywright, readVitest } from "./javascript";
import { readCtest, readMake } from "./make";
import { readNode } from "./node";
import { readPhpunit } from "./phpunit";
import { readPytest, readUnittest } from "./python";
import { isSimple, type Printed, type Reader } from "./reader";
import { readMinitest, readRspec } from "./ruby";
import { readBats, readProve, readTap } from "./tap";

export interface RunnerTally extends Tally {
  runner: string;
}

/** One row for each runner. `called` matches a command that starts it and no other runner. */
const RUNNERS: { runner: string; read: Reader; called?: RegExp }[] = [
  { runner: "node:test", read: readNode, called: /^node .*--test\b/ },
  { runner: "TAP", read: readTap },
  { runner: "prove", read: readProve },
  { runner: "bats", read: readBats },
  { runner: "make", read: readMake },
  { runner: "Vitest", read: readVitest, called: /^(?:npx )?vitest\b/ },
  { runner: "Jest", read: readJest, called: /^(?:npx )?jest\b/ },
  { runner: "Mocha", read: readMocha, called: /^(?:npx )?mocha\b/ },
  { runner: "the JSON report", read: readJsonTotals },
  { runner: "Playwright", read: readPlaywright, called: /^(?:npx )?playwright test\b/ },
  { runner: "bun test", read: readBun, called: /^bun test\b/ },
  { runner: "deno test", read: readDeno, called: /^deno test\b/ },
  { runner: "pytest", read: readPytest, called: /^(?:\w+ run )?(?:python[\d.]* -m )?pytest\b/ },
  { runner: "unittest", read: readUnittest, called: /^(?:\w+ run )?python[\d.]* -m unittest\b/ },
  { runner: "go test", read: readGo, called: /^go test\b/ },
  { runner: "cargo test", read: readCargo, called: /^cargo test\b/ },
  { runner: "CTest", read: readCtest, called: /^ctest\b/ },
  { runner: "Maven", read: readMaven },
  { runner: "Gradle", read: readGradle },
  { runner: "dotnet test", read: readDotnet, called: /^dotnet test\b/ },
  { runner: "RSpec", read: readRspec, called: /^(?:bundle exec )?rspec\b/ },
  { runner: "Minitest", read: readMinitest },
  { runner: "PHPUnit", read: readPhpunit, called: /^(?:\S*\/)?phpunit\b/ },
];

/**
 * What each runner that shows in the output says. If the check is one call of one runner, anything else was printed by
 * its tests, and `isAlone` is set.
 */
export function readOutput(printed: Printed): { tallies: RunnerTally[]; isAlone: boolean } {
  const readAll = (rows: typeof RUNNERS): RunnerTally[] =>
    rows.flatMap(({ runner, read }) => {
      const tally = read(printed);
      return tally ? { ...tally, runner } : [];
    });
  const own = isSimple(printed.command) ? readAll(RUNNERS.filter(({ called }) => called?.test(printed.command))) : [];
  const isAlone = own.some((tally) => !tally.isSilent);
  return { tallies: isAlone ? own : readAll(RUNNERS), isAlone };
}
