// A check's result: one line, and what unfolds under it.
import type { ComponentChildren, VNode } from "preact";
import { sentence } from "../../src/core/common/text";
import {
  EXTRA_RUN_LABELS,
  failedBeforeNote,
  failuresOf,
  ownTestsText,
  placeText,
  proofLines,
} from "../../src/core/proof/wording";
import type { ProvenResult } from "../../src/core/verdict/snapshot";
import { duration, needsTest, runResult, STATE_ICONS, stateLabel, whatChanged } from "../../src/core/verdict/wording";
import { Icon, Link } from "../controls/controls";
import { When } from "../controls/layout";
import type { View } from "./view";

const FAILURES_SHOWN = 3;

export interface Line {
  look: string;
  icon: string;
  text: string;
}

/** While its command runs or waits, the last result is not shown. */
export function busyLine(command: string, { running, extraRun }: View): Line | undefined {
  const place = running.indexOf(command);
  const text = extraRun ? `${EXTRA_RUN_LABELS[extraRun]}...` : "Running";
  if (place === 0) return { look: "running", icon: "loading codicon-modifier-spin", text };
  return place > 0 ? { look: "running", icon: "watch", text: "Queued" } : undefined;
}

const withoutFullStop = (text: string): string => text.replace(/\.$/, "");

function passText(result: ProvenResult, isGuard: boolean): string {
  const [proof] = proofLines(result);
  if (proof) return `${withoutFullStop(proof.text)}${!proof.holds && result.isProven ? ", which was accepted" : ""}`;
  return isGuard && result.isProven ? "Still passes" : sentence(stateLabel(result));
}

export function lineOf(result: ProvenResult, isGuard = false): Line {
  const { state, run, isCurrent, isProven, ownTests, changed } = result;
  const label = sentence(stateLabel(result));
  const line = (text: string): Line => ({ look: state, icon: STATE_ICONS[state], text });
  if (needsTest(result)) return { look: "open", icon: "beaker", text: label };
  if (state === "verified" && !isProven) return { look: "claimed", icon: "pass", text: passText(result, isGuard) };
  if (state === "verified") return line(passText(result, isGuard));
  if (state === "stale") return line(`Passed, but ${whatChanged(changed)}`);
  if (!run) return line(label);
  if (!isCurrent) return line(`${label}, and the code has changed since`);
  const why = ownTests ? ownTestsText(ownTests) : (run.reason ?? runResult(run));
  return line(/\bfailed$/.test(why) ? why : `${label}: ${why}`);
}

export function ResultLine({ line, children }: { line: Line; children?: ComponentChildren }): VNode {
  return (
    <div class={`detail state ${line.look}`}>
      <Icon name={line.icon} />
      <span>
        {line.text} {children}
      </span>
    </div>
  );
}

export const isFailure = ({ state }: ProvenResult): boolean => state === "failed" || state === "setup_failed";

/** Each failing test by its name, message and place. */
function Failures({ result }: { result: ProvenResult }): VNode {
  return (
    <>
      {failuresOf(result)
        .slice(0, FAILURES_SHOWN)
        .map((failure) => (
          <div class="failure">
            <div>{failure.name}</div>
            {failure.message && <div class="detail clamp">{failure.message}</div>}
            {failure.file && (
              <Link action={{ name: "openFailure", argument: { file: failure.file, line: failure.line ?? 1 } }}>
                {placeText(failure)}
              </Link>
            )}
          </div>
        ))}
    </>
  );
}

/** What the line leaves unsaid of the proof. */
function notesOn(result: ProvenResult): { text: string; run: number | null }[] {
  const { state, isProven, proof, ownTests } = result;
  const plain = [
    ...failedBeforeNote(result),
    ...(state === "verified" && !isProven && !proof
      ? ["It counts once the work has begun and every check passes."]
      : []),
    ...(state === "open" && ownTests ? [`${sentence(ownTestsText(ownTests))}.`] : []),
  ];
  const ofProof = proofLines(result).map(({ text, explanation, run }, index) => {
    const isSaid = index === 0 && !needsTest(result);
    return { text: [!isSaid && text, explanation].filter(Boolean).join(" "), run };
  });
  return [...ofProof, ...plain.map((text) => ({ text, run: null }))];
}

/** Why it failed comes first, then the command, its time and its logs. */
export function Evidence({ result, command }: { result: ProvenResult; command?: string }): VNode {
  const { run, ownTests } = result;
  return (
    <>
      {ownTests && <Failures result={result} />}
      {run?.excerpt && (
        <pre class="output" tabIndex={0} role="group" aria-label={`Output of ${run.command}`}>
          {run.excerpt}
        </pre>
      )}
      {notesOn(result).map(({ text, run }) => (
        <div class="detail">
          {text} {run !== null && <Link action={{ name: "openLog", argument: run }}>Log of the Proof</Link>}
        </div>
      ))}
      <div class="detail">
        {command && <code>{command}</code>}{" "}
        {run && (
          <>
            <When at={run.at} /> · {duration(run.durationMs)} ·{" "}
            <Link action={{ name: "openLog", argument: run.id }}>Log</Link>
          </>
        )}
      </div>
    </>
  );
}
