import type { Verdict } from "../history/stamp";
import { openDisputes } from "../opinion/disputes";
import type { Results } from "./criteria";
import {
  passesBeforeAnyWork,
  type Allowed,
  type Judgement,
  type MissingWork,
  type Next,
  type Reason,
  type ResultCode,
  type Snapshot,
} from "./snapshot";
import type { Result } from "./states";

export type Facts = Pick<
  Snapshot,
  | "approvalState"
  | "awaitsApproval"
  | "criteria"
  | "verification"
  | "attempts"
  | "findings"
  | "repository"
  | "handBack"
  | "awaitedBranch"
  | "sentBack"
  | "opinions"
>;

/** What the verdict rests on, beyond what a snapshot shows. */
type Doubts = Pick<Results, "lacksProof" | "needTest"> & { hasLostDecision: boolean; missingWork?: MissingWork };

const when = (applies: boolean, reason: Reason): Reason[] => (applies ? [reason] : []);

/** Why a command's result does not prove anything yet. */
function resultCode({ state, run, isCurrent }: Result): ResultCode | undefined {
  if (!run || (state === "open" && !isCurrent)) return "not_run";
  if (state === "failed") return isCurrent ? "failed" : "failed_before";
  if (state === "setup_failed") return "setup_failed_before";
  return state === "stale" ? "stale" : undefined;
}

const RESULT_CODES: ResultCode[] = ["failed", "failed_before", "setup_failed_before", "stale", "not_run"];

function changedFilesIfStale(code: Reason["code"], results: Result[]): { changed?: string[] } {
  return code === "stale" ? { changed: [...new Set(results.flatMap(({ changed }) => changed))] } : {};
}

function aboutCriteria(code: ResultCode | "open" | "claimed" | "needs_test", criteria: Facts["criteria"]): Reason[] {
  return when(criteria.length > 0, {
    code,
    criteria: criteria.map(({ number }) => number),
    ...changedFilesIfStale(code, criteria),
  });
}

function reasonsToHandBack({ criteria, verification, attempts, handBack }: Facts): Reason[] {
  const notSetUp = [...criteria, ...verification].flatMap(({ state, run, isCurrent }) =>
    state === "setup_failed" && isCurrent && run ? run : [],
  );
  return [
    ...when(attempts.exhausted, { code: "attempts_used", used: attempts.used, max: attempts.max ?? 0 }),
    ...[...new Set(notSetUp)].map(({ command, reason }): Reason => ({ code: "setup_failed", command, cause: reason })),
    ...when(handBack !== null, { code: "handed_back", why: handBack ?? "" }),
  ];
}

function reasonsToKeepWorking(
  { criteria, verification, repository, sentBack }: Facts,
  { lacksProof, missingWork }: Doubts,
): Reason[] {
  const withCheck = criteria.filter(({ check }) => check);
  const withResult = (code: ResultCode) => withCheck.filter((criterion) => resultCode(criterion) === code);
  const unticked = criteria.filter(({ check, state }) => !check && state === "open");
  const lackTests = withCheck.filter(({ state, isCurrent }) => state === "open" && isCurrent);
  const allPass = [...withCheck, ...verification].every(({ state }) => state === "verified");
  const conflicts = repository?.conflicts ?? [];
  return [
    ...when(sentBack?.isOpen ?? false, { code: "sent_back" }),
    ...when(criteria.length === 0, { code: "no_criteria" }),
    ...when(conflicts.length > 0, { code: "conflicts", files: conflicts }),
    ...RESULT_CODES.flatMap((code) => aboutCriteria(code, withResult(code))),
    ...aboutCriteria("needs_test", lackTests),
    ...aboutCriteria("open", unticked),
    ...verification.flatMap((item): Reason[] => {
      const code = resultCode(item);
      return code ? [{ code, command: item.command, ...changedFilesIfStale(code, [item]) }] : [];
    }),
    ...(allPass && missingWork ? [{ code: missingWork }] : when(allPass && lacksProof, { code: "no_proof" })),
  ];
}

function reasonsToReview(facts: Facts, { needTest }: Doubts): Reason[] {
  const { awaitsApproval, criteria, findings, repository } = facts;
  const awaitsAnswer = openDisputes(facts).some(({ answer }) => answer.length === 0);
  const isFlaky = findings.some(({ kind }) => kind === "flaky");
  const claimed = criteria.filter(({ state }) => state === "claimed");
  return [
    ...when(needTest.length > 0, { code: "needs_test", criteria: needTest }),
    ...when(isFlaky, { code: "flaky" }),
    ...when(awaitsAnswer, { code: "disputed" }),
    ...aboutCriteria("claimed", claimed),
    ...when(findings.length > 0, { code: "findings", count: findings.length }),
    ...when(repository?.historyTooShort ?? false, { code: "short_history" }),
    ...when(awaitsApproval, { code: "unapproved" }),
  ];
}

/** What the review settles. A criterion that lacks a test, or a flaky check, has a finding. */
export const isForReview = ({ code }: Reason): boolean =>
  ["claimed", "findings", "needs_test", "flaky", "disputed"].includes(code);

/** The first rule that has something to say gives the verdict. */
const RULES: [Verdict, (facts: Facts, doubts: Doubts) => Reason[]][] = [
  ["needs_review", ({ approvalState }) => when(approvalState === "changed", { code: "contract_changed" })],
  ["needs_review", (_, { hasLostDecision }) => when(hasLostDecision, { code: "lost_decision" })],
  ["hand_back", ({ awaitedBranch: branch }) => (branch ? [{ code: "other_branch", branch }] : [])],
  ["hand_back", reasonsToHandBack],
  ["in_progress", reasonsToKeepWorking],
  ["needs_review", reasonsToReview],
];

export function verdictOf(facts: Facts, doubts: Doubts): { verdict: Verdict; reasons: Reason[] } {
  for (const [verdict, rule] of RULES) {
    const reasons = rule(facts, doubts);
    if (reasons.length > 0) return { verdict, reasons };
  }
  return { verdict: "done", reasons: [] };
}

/** What answers each reason. Where there are several, the first row that applies comes next. */
const ANSWERS: Record<Reason["code"], Next> = {
  contract_changed: { actor: "person", action: "review_contract" },
  base_differs: { actor: "person", action: "review_contract" },
  lost_decision: { actor: "person", action: "approve" },
  other_branch: { actor: "person", action: "switch_branch" },
  setup_failed: { actor: "person", action: "fix_setup" },
  attempts_used: { actor: "person", action: "allow_attempts" },
  handed_back: { actor: "person", action: "answer_hand_back" },
  no_criteria: { actor: "person", action: "add_criteria" },
  unapproved: { actor: "person", action: "approve" },
  conflicts: { actor: "agent", action: "resolve_conflicts" },
  sent_back: { actor: "agent", action: "answer_send_back" },
  failed: { actor: "agent", action: "fix" },
  failed_before: { actor: "agent", action: "run_checks" },
  setup_failed_before: { actor: "agent", action: "run_checks" },
  stale: { actor: "agent", action: "run_checks" },
  not_run: { actor: "agent", action: "run_checks" },
  no_proof: { actor: "agent", action: "run_checks" },
  flaky: { actor: "agent", action: "run_checks" },
  needs_test: { actor: "agent", action: "write_failing_test" },
  no_new_test: { actor: "agent", action: "meet_criterion" },
  no_change: { actor: "agent", action: "meet_criterion" },
  only_settings: { actor: "agent", action: "meet_criterion" },
  shared_changes: { actor: "agent", action: "meet_criterion" },
  open: { actor: "agent", action: "meet_criterion" },
  disputed: { actor: "agent", action: "answer_dispute" },
  short_history: { actor: "person", action: "fetch_history" },
  findings: { actor: "person", action: "review_findings" },
  claimed: { actor: "person", action: "confirm" },
};

const NOTHING: Next = { actor: "nobody", action: "none" };

/** Who has to move, and what they do. */
export function nextOf(state: Pick<Snapshot, "reasons" | "awaitsApproval" | "checklist" | "ended">): Next {
  if (state.ended) return NOTHING;
  const codes = new Set<string>(state.reasons.map(({ code }) => code));
  if (state.checklist) {
    // A checklist needs no approval, and its ticks are all that it asks for.
    codes.delete("unapproved");
    codes.delete("claimed");
    if (codes.size === 0) return NOTHING;
  } else if (state.awaitsApproval) codes.add("unapproved");
  return Object.entries(ANSWERS).find(([code]) => codes.has(code))?.[1] ?? { actor: "person", action: "finish" };
}

/** There is work to look at, and its checks pass. */
export const canHaveOpinion = ({
  ended,
  approvalState,
  hasCommands,
  changes,
  criteria,
  verification,
}: Judgement): boolean =>
  !ended &&
  approvalState === "approved" &&
  hasCommands &&
  changes.length > 0 &&
  [...criteria.filter(({ check }) => check), ...verification].every(({ state }) => state === "verified");

/** `hasLostText` is for a file that was cut short or emptied of its progress. */
export function allowedFor(judgement: Judgement, isLooping: boolean, hasLostText: boolean): Allowed {
  const { approvalState, ended, next, attempts, handBack, unapprovedTests, displacesTask } = judgement;
  const { definition, criteria, reasons } = judgement;
  const isOpen = !ended;
  const isApproved = isOpen && approvalState === "approved";
  return {
    approve: ended
      ? Boolean(ended.elsewhere)
      : approvalState !== "approved" || next.action === "approve" || next.action === "switch_branch",
    approveTests: isApproved && unapprovedTests.length > 0,
    restore: displacesTask || (isOpen && (approvalState === "changed" || hasLostText)),
    retry: isOpen && (attempts.used > 0 || handBack !== null),
    prove:
      isApproved && !definition.requiresProof && criteria.some(({ state, proof }) => state === "verified" && !proof),
    review: isOpen && approvalState !== "unapproved",
    // Nothing but a person's word for the unticked criteria may be missing.
    confirmRest:
      isApproved &&
      !criteria.some(passesBeforeAnyWork) &&
      reasons.every((reason) => reason.code === "open" || isForReview(reason)),
    secondOpinion: canHaveOpinion(judgement) && !isLooping,
    loop: isApproved && !judgement.awaitedBranch && !isLooping,
  };
}
