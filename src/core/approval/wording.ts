import { clip, listed } from "../common/text";
import { codeSpan } from "../task/commands";
import { demandOf } from "../task/kinds";
import { GLOB_FIELDS, globKey, reflow } from "../task/model";
import { fullName } from "../verdict/wording";
import { checkDifferences } from "./check-differences";
import type { DefinedCriterion, Definition, DefinitionList, Difference } from "./definition";

const NOUNS: Record<DefinitionList | "criteria", string> = {
  criteria: "Criterion",
  constraints: "Constraint",
  verification: "Check",
  allow: "Allowed path",
  forbid: "Forbidden path",
  inputs: "Input path",
  testFiles: "Path of test files",
  junit: "Path of JUnit reports",
  stopWhen: "Stop condition",
};

const PROSE = ["criteria", "constraints", "stopWhen"];

const checkText = (check: string | null): string => (check ? codeSpan(check) : "none");
const testsText = (tests: string[]): string => tests.map(codeSpan).join(", ") || "the whole check";

export function differenceText(difference: Difference): string {
  switch (difference.code) {
    case "goal_rewritten":
      return "The goal was rewritten";
    case "goal_removed":
      return "The goal was removed";
    case "added":
    case "removed": {
      const { code, list, text } = difference;
      return `${NOUNS[list]} ${code}: ${PROSE.includes(list) ? text : codeSpan(text)}`;
    }
    case "check_changed":
      return `The check of "${difference.text}" changed from ${checkText(difference.from)} to ${checkText(difference.to)}`;
    case "tests_changed":
      return `The tests of "${difference.text}" changed from ${testsText(difference.from)} to ${testsText(difference.to)}`;
    case "checks_traded":
      return `The criteria that say "${difference.text}" have changed places, or have each other's checks`;
    case "detail_removed":
      return `"${difference.text}" no longer says: ${difference.detail}`;
    case "guard_changed":
      return difference.to
        ? `"${difference.text}" now only has to go on passing, and need not fail without the change`
        : `"${difference.text}" now has to fail without the change`;
    case "proof_changed":
      return difference.to ? "Proof was turned on" : "Proof was turned off";
    case "kind_changed":
      return `The kind changed from ${difference.from ?? "none"} to ${difference.to ?? "none"}`;
    case "limit_changed":
      return `The attempt limit changed from ${difference.from ?? "none"} to ${difference.to ?? "none"}`;
    case "task_replaced":
      return `This file held another task before, "${difference.title}", which was never finished or cancelled`;
  }
}

/** For a person. As many criteria gone as new are most likely reworded, so each pair is told as one, with its check. */
export function differenceLines(differences: Difference[]): string[] {
  const criterionOf = (each: Difference): DefinedCriterion | undefined =>
    "criterion" in each ? each.criterion : undefined;
  const those = (code: string) => differences.flatMap((each) => (each.code === code && criterionOf(each)) || []);
  const [removed, added] = [those("removed"), those("added")];
  const withCheck = (each: Difference): string => {
    const check = each.code === "added" && criterionOf(each)?.check;
    return differenceText(each) + (check ? `, with the check ${checkText(check)}` : "");
  };
  if (removed.length !== added.length) return differences.map(withCheck);
  const pairs = removed.flatMap((from, index) => {
    const to = added[index] ?? from;
    const ofCheck = checkDifferences({ ...from, text: to.text }, to).map(differenceText);
    return [`The criterion "${from.text}" is now "${to.text}"`, ...ofCheck];
  });
  return [...differences.filter((each) => !criterionOf(each)).map(differenceText), ...pairs];
}

/** Spells out what would be invisible, so that an approved command holds nothing that was not shown. */
export const visible = (command: string): string =>
  command.replace(/[\p{Cc}\p{Cf}\u2028\u2029]/gu, (character) =>
    character === "\n" ? " ⏎ " : `\\u{${character.codePointAt(0)?.toString(16) ?? ""}}`,
  );

function proofText({ requiresProof, kind }: Definition): string {
  if (!requiresProof) return "Off: a pass is enough, even with no work done.";
  return `Kind: ${kind ?? "fix or feature"}. ${demandOf(kind)}`;
}

export interface DefinitionSection {
  title: string;
  lines: string[];
}

/** The definition as a person reads it before approving. */
export function definitionSections(definition: Definition): DefinitionSection[] {
  const section = (title: string, lines: string[]): DefinitionSection[] => (lines.length > 0 ? [{ title, lines }] : []);
  const bullets = (items: string[]): string[] => items.map((item) => `- ${reflow(item)}`);
  return [
    ...section("Goal", definition.goal ? [reflow(definition.goal)] : []),
    ...section("Constraints", bullets(definition.constraints)),
    ...section(
      "Criteria",
      definition.criteria.flatMap(({ text, check, tests, guard, details, place }) => [
        `- ${reflow(fullName({ text, place }))}`,
        ...details.map((detail) => `    - ${reflow(detail)}`),
        ...(check ? [`    $ ${visible(check)}`] : []),
        ...tests.map((name) => `    test: ${visible(name)}`),
        ...(guard ? ["    only has to go on passing"] : []),
      ]),
    ),
    ...section(
      "Other checks",
      definition.verification.map((command) => `$ ${visible(command)}`),
    ),
    ...section("Proof", definition.criteria.some(({ check }) => check) ? [proofText(definition)] : []),
    ...section(
      "Scope",
      GLOB_FIELDS.flatMap((list) => definition[list].map((glob) => `${globKey(list)}: ${visible(glob)}`)),
    ),
    ...section(
      "Stop when",
      bullets([
        ...(definition.maxAttempts ? [`The attempt limit of ${definition.maxAttempts} is reached`] : []),
        ...definition.stopWhen,
      ]),
    ),
  ];
}

export const definitionText = (definition: Definition): string =>
  definitionSections(definition)
    .map(({ title, lines }) => [title, ...lines.map((line) => `  ${line}`)].join("\n"))
    .join("\n\n");

export function readAnewNotice(commands: string[]): string {
  const named = listed(commands.map((command) => codeSpan(clip(visible(command), 60))));
  return `Task State now reads the commands of this file differently from when you approved it: ${named}. Approve the task again to settle which of them run.`;
}
