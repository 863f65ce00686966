// What a person notes of a criterion that they judge by eye. It goes into the record, or to the agent with Send Back.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Observation } from "../../src/core/history/events";
import type { JudgedCriterion, Snapshot } from "../../src/core/verdict/snapshot";
import { Link } from "../controls/controls";
import { Field } from "../controls/form";
import { redraw } from "../draw";
import { ask, keepTyped, typed } from "../host";
import { Pictures } from "../task/criteria";
import { ownerOf } from "../task/editing/drafts";

type Seen = Omit<Observation, "criterion">;

const ENDINGS = ["png", "jpeg", "gif", "webp"] as const;
const LARGEST_PICTURE = 10 * 1024 * 1024;

const seenOf = (snapshot: Snapshot, key: string): Seen =>
  typed().seen?.[ownerOf(snapshot)]?.[key] ?? { note: "", pictures: [] };

export const observationsOf = (snapshot: Snapshot): Observation[] =>
  snapshot.criteria
    .filter(({ check }) => !check)
    .map(({ key, number }) => ({ ...seenOf(snapshot, key), criterion: number }))
    .map((seen) => ({ ...seen, note: seen.note.trim() }))
    .filter(({ note, pictures }) => note || pictures.length > 0);

export const forgetObservations = (snapshot: Snapshot): void =>
  keepTyped({ seen: { ...typed().seen, [ownerOf(snapshot)]: undefined } });

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).replace(/^[^,]*,/, ""));
    reader.onerror = () => reject(new Error("The picture could not be read."));
    reader.readAsDataURL(file);
  });
}

export function SeenField({ snapshot, criterion }: { snapshot: Snapshot; criterion: JudgedCriterion }): VNode {
  const [error, setError] = useState<string>();
  const { key, number } = criterion;
  const { note, pictures } = seenOf(snapshot, key);
  const update = (change: Partial<Seen>): void => {
    const owner = ownerOf(snapshot);
    const all = typed().seen;
    keepTyped({ seen: { ...all, [owner]: { ...all?.[owner], [key]: { ...seenOf(snapshot, key), ...change } } } });
    redraw();
  };
  const keep = async (file: File): Promise<void> => {
    const ending = ENDINGS.find((each) => file.type === `image/${each}`);
    const fits = ending && file.size <= LARGEST_PICTURE;
    setError(fits ? undefined : "Paste a PNG, JPEG, GIF or WebP picture of at most 10 MB.");
    if (!fits) return;
    const { picture } = await ask({ name: "keepPicture", base64: await base64Of(file), ending });
    if (picture) update({ pictures: [...new Set([...seenOf(snapshot, key).pictures, picture])] });
  };
  const onPaste = ({ clipboardData }: ClipboardEvent): void => {
    for (const file of clipboardData?.files ?? []) void keep(file);
  };
  return (
    <div class="seen">
      <Field
        id={`seen-${number}`}
        label="What you saw"
        placeholder="A note or a pasted picture (optional)"
        value={note}
        onInput={(text) => update({ note: text })}
        onPaste={onPaste}
      />
      {pictures.length > 0 && (
        <div class="detail">
          <Pictures names={pictures} />·{" "}
          <Link action={() => update({ pictures: pictures.slice(0, -1) })}>Remove the Last</Link>
        </div>
      )}
      {error && (
        <p class="form-error" role="alert">
          {error}
        </p>
      )}
    </div>
  );
}
