import type { VNode } from "preact";
import { demandOf, KIND_LABELS, kindIn, KINDS, type Kind } from "../../src/core/task/kinds";

/** With no kind, a task is held to what a fix or a feature has to show. */
export function KindPicker({ kind, onPick }: { kind: Kind | null; onPick: (kind: Kind) => void }): VNode {
  const onChange = (word: string): void => {
    const picked = kindIn(word);
    if (picked) onPick(picked);
  };
  return (
    <select
      id="kind"
      title={demandOf(kind)}
      value={kind ?? ""}
      onChange={({ currentTarget }) => onChange(currentTarget.value)}
    >
      {kind === null && <option value="">Fix or feature</option>}
      {KINDS.map((each) => (
        <option value={each}>{KIND_LABELS[each]}</option>
      ))}
    </select>
  );
}
