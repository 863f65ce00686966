// GitHub's workflow commands. The runner reads them from a step's output, one a line.
import { clip } from "../../task/text";
import type { Mask } from "../secrets";
import { byWeight, remarksOf, remarkText, WEIGHT_LABELS, type GateOutcome } from "./wording";

/** GitHub shows only the first few of each level. */
const MAX_PER_WEIGHT = 50;

const percentEncoded = (text: string, marks: RegExp): string => text.replace(marks, encodeURIComponent);

/** One line, whatever the texts hold. */
export function annotation(level: "error" | "warning", message: string, properties: Record<string, string>): string {
  const pairs = Object.entries(properties).map(([key, value]) => `${key}=${percentEncoded(value, /[%\r\n:,]/g)}`);
  return `::${level} ${pairs.join(",")}::${percentEncoded(clip(message, 2000), /[%\r\n]/g)}`;
}

/** What turns the job red is an error, and the rest a warning. */
export function annotationsOf(outcome: GateOutcome, mask: Mask): string[] {
  return byWeight(remarksOf(outcome)).flatMap(([weight, remarks]) => {
    const level = weight === "note" || (weight === "review" && outcome.isReviewed) ? "warning" : "error";
    return remarks.slice(0, MAX_PER_WEIGHT).map((remark) =>
      annotation(level, mask(remarkText(remark)), {
        file: remark.file,
        line: String(remark.line),
        title: WEIGHT_LABELS[weight],
      }),
    );
  });
}
