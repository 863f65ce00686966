// Given, When and Then lines are one criterion, in a task file as in an issue.

const KEYWORD = /^[*_]*(given|when|then|and|but)\b/i;

const keywordOf = (line: string): string | undefined => KEYWORD.exec(line)?.[1]?.toLowerCase();

export const isScenarioLine = (line: string): boolean => KEYWORD.test(line);

export const opensScenario = (line: string): boolean => keywordOf(line) === "given";

/** Whether a line carries on a scenario. "When" starts a new one once this has its "then". */
function continuesScenario(scenario: string, line: string): boolean {
  const [opening, next] = [keywordOf(scenario), keywordOf(line)];
  if ((opening !== "given" && opening !== "when") || next === undefined) return false;
  if (next === "given") return !/\b(?:when|then)\b/i.test(scenario) && opening === "given";
  return next !== "when" || (opening === "given" && !/\bthen\b/i.test(scenario));
}

/** Sorts items into groups: each scenario is one, and so is each other item. */
export function byScenario<Item>(items: Item[], textOf: (item: Item) => string): [Item, ...Item[]][] {
  const groups: { items: [Item, ...Item[]]; text: string }[] = [];
  for (const item of items) {
    const [last, text] = [groups.at(-1), textOf(item)];
    if (last && continuesScenario(last.text, text)) {
      last.items.push(item);
      last.text = `${last.text} ${text}`.slice(0, 4000);
    } else groups.push({ items: [item], text });
  }
  return groups.map(({ items }) => items);
}
