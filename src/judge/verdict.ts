import { codeSpan } from "../task/commands";
import { count, listed } from "../task/text";
import type { JudgedCriterion, Snapshot, State, Verdict } from "./snapshot";

type Facts = Pick<Snapshot, "contract" | "criteria" | "verification" | "attempts" | "findings"> & {
  handBack: string | null;
};

const CHECK_STATES: [State, string][] = [
  ["failed", "failed"],
  ["stale", "passed on other code"],
];

function about(criteria: JudgedCriterion[], what: string): string[] {
  const numbers = listed(
    criteria.map(({ number }) => String(number)),
    6,
  );
  return criteria.length > 0 ? [`${criteria.length === 1 ? "Criterion" : "Criteria"} ${numbers}: ${what}.`] : [];
}

/** The first rule that has something to say gives the verdict. */
export function verdictOf({ contract, criteria, verification, attempts, findings, handBack }: Facts): {
  verdict: Verdict;
  reasons: string[];
} {
  const [checked, manual] = [criteria.filter(({ check }) => check), criteria.filter(({ check }) => !check)];
  const setups = [...checked, ...verification].flatMap(({ state, run }) =>
    state === "setup_failed" && run ? `${codeSpan(run.command)} could not run: ${run.reason ?? "setup failed"}.` : [],
  );
  const rules: [Verdict, (string | false)[]][] = [
    ["needs_review", [contract === "changed" && "The contract differs from the approved one."]],
    [
      "hand_back",
      [
        attempts.exhausted && `The attempts are used up (${attempts.used} of ${attempts.max ?? 0}).`,
        ...new Set(setups),
        handBack !== null && `The agent handed the task back: ${handBack}`,
      ],
    ],
    [
      "in_progress",
      [
        criteria.length === 0 && "There are no criteria.",
        ...CHECK_STATES.flatMap(([state, what]) =>
          about(
            checked.filter((criterion) => criterion.state === state),
            what,
          ),
        ),
        ...about(
          checked.filter(({ run }) => !run),
          "not run yet",
        ),
        ...about(
          manual.filter(({ state }) => state === "open"),
          "open",
        ),
        ...verification.map(
          ({ command, state }) =>
            state !== "verified" &&
            `${codeSpan(command)}: ${CHECK_STATES.find(([known]) => known === state)?.[1] ?? "not run yet"}.`,
        ),
      ],
    ],
    [
      "needs_review",
      [
        ...about(
          manual.filter(({ state }) => state === "claimed"),
          "claimed, and not confirmed by a person",
        ),
        findings.length > 0 && `${count(findings.length, "finding is", "findings are")} open.`,
        contract === "unapproved" && "The contract was never approved.",
      ],
    ],
  ];
  for (const [verdict, sentences] of rules) {
    const reasons = sentences.filter((sentence) => sentence !== false);
    if (reasons.length > 0) return { verdict, reasons };
  }
  return { verdict: "done", reasons: [] };
}
