import { digest } from "./digest";
import { reflow } from "./model";

/** Gives each box of a list its key: a digest of its words, numbered from the second box that has them. */
export function withKeys<Box extends { text: string }>(boxes: Box[]): (Box & { key: string })[] {
  const seen = new Map<string, number>();
  return boxes.map((box) => {
    const words = digest(reflow(box.text), 10);
    const occurrence = (seen.get(words) ?? 0) + 1;
    seen.set(words, occurrence);
    return { ...box, key: occurrence > 1 ? `${words}-${occurrence}` : words };
  });
}
