import { groupBy } from "../common/collections";
import { digest } from "../common/digest";
import { listed } from "../common/text";
import type { Found } from "./change";
import type { Finding, FindingKind } from "./finding";

/** All that is found of one of these kinds is one thing to look at. */
const SUBJECTS: FindingKind[] = ["weakened_test", "dependency", "out_of_scope"];

const SENTENCES_SHOWN = 3;
const NAMES_SHOWN = 5;

function messageOf(parts: Found[]): string {
  const sentences = [...new Set(parts.flatMap(({ inList, message }) => (inList ? [] : message)))];
  const more = sentences.length - SENTENCES_SHOWN;
  const lists = groupBy(
    parts.flatMap(({ inList }) => inList ?? []),
    ({ title }) => title,
  );
  const listOf = (items: { name: string }[]): string =>
    listed([...new Set(items.map(({ name }) => name))], NAMES_SHOWN);
  return [
    ...sentences.slice(0, SENTENCES_SHOWN),
    ...(more > 0 ? [`There ${more === 1 ? "is" : "are"} ${more} more like these.`] : []),
    ...[...lists].map(([title, items]) => `${title}: ${listOf(items)}.`),
  ].join(" ");
}

function joined(parts: Found[], preexisting: boolean): Finding[] {
  const [first] = parts;
  if (!first) return [];
  const { inList: _, ...finding } = first;
  if (parts.length === 1) return [{ ...finding, preexisting }];
  const ids = parts.map(({ id }) => id);
  const files = [...new Set(parts.flatMap(({ file, files = [file] }) => files))];
  return [
    { ...finding, id: digest(ids.toSorted().join(), 8), parts: ids, files, message: messageOf(parts), preexisting },
  ];
}

/** One finding for each subject. What was there at approval stays apart, since it may be someone else's. */
export function bySubject(all: Found[], preexisting: Set<string>): Finding[] {
  const groups = groupBy(all, ({ id, kind }) => `${SUBJECTS.includes(kind) ? kind : id} ${preexisting.has(id)}`);
  return [...groups.values()].flatMap((parts) => joined(parts, preexisting.has(parts[0]?.id ?? "")));
}
