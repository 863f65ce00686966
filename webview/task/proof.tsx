import type { VNode } from "preact";
import { listed } from "../../src/core/common/text";
import {
  CANNOT_TELL,
  failedBeforeNote,
  failuresOf,
  isBeforeAnyWork,
  placeText,
  proofLines,
} from "../../src/core/proof/wording";
import type { Target } from "../../src/core/task/edit/change";
import type { ProvenResult, Snapshot } from "../../src/core/verdict/snapshot";
import { Icon, Link } from "../controls/controls";
import { Hint } from "../controls/layout";
import { edit } from "./editing/drafts";

const FAILURES_SHOWN = 3;
const AWAITS_PROOF = "It is proven once every check passes.";

/** Each failing test by its name, message and place. */
export function Failures({ result }: { result: ProvenResult }): VNode {
  return (
    <>
      {failuresOf(result)
        .slice(0, FAILURES_SHOWN)
        .map((failure) => (
          <div class="note">
            <Icon name="close" class="failed" />
            <span>
              <span class="test-name">{failure.name}</span>
              {failure.message && <span class="detail clamp">{failure.message}</span>}
              {failure.file && (
                <Link action={{ name: "openFailure", argument: { file: failure.file, line: failure.line ?? 1 } }}>
                  {placeText(failure)}
                </Link>
              )}
            </span>
          </div>
        ))}
    </>
  );
}

/** `target` is the criterion, where it may be edited. A finding explains what does not hold, if proof is required. */
export function ProofLines({
  result,
  target,
  required,
}: {
  result: ProvenResult;
  target?: Target;
  required: boolean;
}): VNode {
  const passesBefore =
    result.proof?.baseline?.result === "passes" ||
    ["names_no_tests", "shares_tests"].includes(result.proof?.baseline?.why ?? "");
  const doubtIcon = isBeforeAnyWork(result.proof?.baseline) ? (
    <Icon name="info" />
  ) : (
    <Icon name="warning" class="warning" />
  );
  const awaitsProof = result.state === "verified" && !result.isProven && !result.proof;
  return (
    <>
      {proofLines(result).map(({ holds, text, explanation, run }, index) => (
        <div class="note detail proof" title={explanation ?? undefined}>
          {holds ? <Icon name="verified" class="verified" /> : doubtIcon}
          <span>
            {text} {!holds && required && result.isProven && "Accepted. "}
            {!holds && (!required || text === CANNOT_TELL) && `${explanation ?? ""} `}
            {run !== null && <Link action={{ name: "openLog", argument: run }}>Log</Link>}
            {passesBefore && index === 0 && target && (
              <>
                {run !== null && " · "}
                <Link action={() => void edit({ name: "makeGuard", target })}>It Should Pass Before Too</Link>
              </>
            )}
          </span>
        </div>
      ))}
      {[...failedBeforeNote(result), ...(awaitsProof ? [AWAITS_PROOF] : [])].map((text) => (
        <div class="note detail">
          <Icon name="info" />
          <span>{text}</span>
        </div>
      ))}
    </>
  );
}

/** The offers to read and approve the tests that have changed, and to make the extra runs. */
export function ProofHints({ snapshot }: { snapshot: Snapshot }): VNode | null {
  const { criteria, unapprovedTests, definition, ended, approvalState } = snapshot;
  if (ended || approvalState !== "approved") return null;
  const checked = criteria.filter(({ check }) => check);
  const isUntried =
    checked.length > 0 && checked.every(({ state }) => state === "verified") && checked.some(({ proof }) => !proof);
  return (
    <>
      {unapprovedTests.length > 0 && (
        <Hint icon="pin">
          Changed since you approved: {listed(unapprovedTests, 2)}.{" "}
          <Link action={{ name: "pinTests" }}>Approve Changed Tests</Link>
        </Hint>
      )}
      {!definition.requiresProof && isUntried && (
        <Hint icon="beaker">
          Do the checks fail without the change? <Link action={{ name: "prove" }}>Prove it</Link>
        </Hint>
      )}
    </>
  );
}
