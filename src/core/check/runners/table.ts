// All that is known of each test runner, apart from how to read its output.
import type { Tally } from "../results/test-result";
import { soleCommandOf } from "../shell/command-line";
import { withoutWrappers } from "../shell/programs";
import { readCargo } from "./cargo";
import { readDotnet } from "./dotnet";
import { readGo } from "./go";
import { readGradle, readMaven } from "./java";
import { readBun, readDeno, readJest, readJsonTotals, readMocha, readPlaywright, readVitest } from "./javascript";
import { readCtest, readMake } from "./make";
import { readNode } from "./node";
import { readPhpunit } from "./phpunit";
import { readPytest, readUnittest } from "./python";
import type { Printed, Reader } from "./reader";
import { readMinitest, readRspec } from "./ruby";
import { readBats, readProve, readTap } from "./tap";

export interface Runner {
  /** What a message calls it. */
  name: string;
  /** The program that starts it, with the subcommand or option that it needs for that. */
  commands?: string[];
  read?: Reader;
  /** Its arguments are goals and not tests, and it may start other runners. */
  isBuildTool?: boolean;
  /** It loads no package of Node's. */
  withoutNode?: boolean;
  /** The options by which it names every test in `report`, given those that it has. Undefined if they would clash. */
  reportOptions?(existing: string, report: string): string | undefined;
  /** Where it leaves reports by itself, if `sign` is in the check or among the names in its folder. */
  ownReports?: { sign: RegExp; globs: string[] };
}

export const RUNNERS: Runner[] = [
  {
    name: "node:test",
    commands: ["node --test", "tsx --test"],
    read: readNode,
  },
  { name: "TAP", read: readTap },
  { name: "prove", read: readProve },
  { name: "bats", commands: ["bats"], read: readBats },
  { name: "make", read: readMake },
  {
    name: "Vitest",
    commands: ["vitest"],
    read: readVitest,
    reportOptions(existing, report) {
      if (/--outputFile|--reporter[= ]junit/.test(existing)) return undefined;
      // With junit alone, it prints nothing.
      const usual = existing.includes("--reporter") ? "" : "--reporter=default ";
      return `${usual}--reporter=junit --outputFile.junit=${report}`;
    },
  },
  {
    name: "Jest",
    commands: ["jest"],
    read: readJest,
    reportOptions: (existing, report) =>
      /--json|--outputFile/.test(existing) ? undefined : `--json --outputFile=${report}`,
  },
  {
    name: "Mocha",
    commands: ["mocha", "_mocha"],
    read: readMocha,
    // Mocha takes one reporter, and of two the last.
    reportOptions: (existing, report) =>
      /\s(?:-O|--reporter-option)/.test(existing) ? undefined : `--reporter xunit --reporter-option output=${report}`,
  },
  { name: "the JSON report", read: readJsonTotals },
  { name: "Playwright", commands: ["playwright test"], read: readPlaywright },
  { name: "bun test", commands: ["bun test"], read: readBun },
  { name: "deno test", commands: ["deno test"], read: readDeno },
  {
    name: "pytest",
    commands: ["pytest"],
    read: readPytest,
    withoutNode: true,
  },
  { name: "unittest", commands: ["unittest"], read: readUnittest, withoutNode: true },
  {
    name: "go test",
    commands: ["go test"],
    read: readGo,
    withoutNode: true,
  },
  {
    name: "cargo test",
    commands: ["cargo test"],
    read: readCargo,
    withoutNode: true,
  },
  { name: "CTest", commands: ["ctest"], read: readCtest, withoutNode: true },
  {
    name: "Maven",
    commands: ["mvn", "mvnw"],
    read: readMaven,
    isBuildTool: true,
    withoutNode: true,
    ownReports: { sign: /\bmvn[wd]?\b|^pom\.xml$/m, globs: ["**/target/{surefire,failsafe}-reports/TEST-*.xml"] },
  },
  {
    name: "Gradle",
    commands: ["gradle", "gradlew"],
    read: readGradle,
    isBuildTool: true,
    withoutNode: true,
    ownReports: {
      sign: /\bgradlew?\b/,
      // It writes its binary results even when it finds no test, and then no XML.
      globs: ["**/build/test-results/*/TEST-*.xml", "**/build/test-results/*/binary/results*.bin"],
    },
  },
  { name: "dotnet test", commands: ["dotnet test"], read: readDotnet, withoutNode: true },
  { name: "RSpec", commands: ["rspec"], read: readRspec, withoutNode: true },
  { name: "Minitest", read: readMinitest },
  { name: "PHPUnit", commands: ["phpunit"], read: readPhpunit, withoutNode: true },
  // These print what another row reads, or are judged by their exit code and reports.
  { name: "AVA", commands: ["ava"] },
  { name: "node-tap", commands: ["tap"] },
  { name: "borp", commands: ["borp"] },
  { name: "tox", commands: ["tox"] },
  { name: "nextest", commands: ["cargo nextest"], withoutNode: true },
];

/** The runner that a program with its arguments starts, from whatever folder. */
export function runnerStartedBy([path = "", ...args]: string[]): Runner | undefined {
  const program = path.replace(/^.*[\\/]/s, "").replace(/\.(?:exe|cmd|bat)$/, "");
  const matches = (command: string): boolean => {
    const [name, needed] = command.split(" ");
    return name === program && (!needed || (needed.startsWith("-") ? args.includes(needed) : args[0] === needed));
  };
  return RUNNERS.find(({ commands }) => commands?.some(matches));
}

export interface RunnerTally extends Tally {
  runner: string;
}

/**
 * What each runner that shows in the output says. If the check is one call of one runner, anything else was printed by
 * its tests, and `isAlone` is set.
 */
export function readOutput(printed: Printed): { tallies: RunnerTally[]; isAlone: boolean } {
  const tallyBy = ({ name, read }: Runner): RunnerTally[] => {
    const tally = read?.(printed);
    return tally ? [{ ...tally, runner: name }] : [];
  };
  const called = runnerStartedBy(withoutWrappers(soleCommandOf(printed.command) ?? []));
  const own = called && !called.isBuildTool ? tallyBy(called) : [];
  const isAlone = own.some((tally) => !tally.isSilent);
  return { tallies: isAlone ? own : RUNNERS.flatMap(tallyBy), isAlone };
}
