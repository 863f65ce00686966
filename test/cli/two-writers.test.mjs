// A person edits in the panel while someone else writes the file. Each criterion carries a name in a comment, which the
// reader does not see and an edit leaves in place. So the test knows which item is which, even among twins.
import fc from "fast-check";
import { expect, test } from "vitest";
import { TaskService } from "../../src/core/service";
import { valuesOf } from "../../src/core/task/edit/change";
import { changeOnSaving, followed } from "../../src/core/task/edit/find-item";
import { revisionOf } from "../../src/core/task/item-keys";
import { folder, task, TASK } from "../support/project.mjs";

const TWIN = "The tests pass";
const WORDS = ["Lamp glows", "Cord is safe", "Shade fits", "Nothing hums", "Box ships", "Plug works", "Base stands"];

class Desk {
  /** What the person is typing, and the name of the item that they began with. */
  open = undefined;
  /** What each act of the person changed, as the items that went and those that came. */
  acts = { undo: [], redo: [] };
  count = 0;

  constructor(twins) {
    const lines = twins.map((isTwin, index) => `${isTwin ? TWIN : WORDS[index]} <!-- ${index} -->`);
    this.project = folder({ [TASK]: task(lines) });
    this.service = new TaskService(this.project.path(TASK));
  }

  get lines() {
    return this.project.read().match(/^- \[.\] .*/gm) ?? [];
  }

  get items() {
    return valuesOf(this.service.task(), "criteria");
  }

  /** Words that nobody has written yet. */
  fresh(text) {
    return `${text} no. ${++this.count}`;
  }

  seen(at) {
    const among = this.items;
    const index = at % among.length;
    return among.length > 0 ? { field: "criteria", index, among, was: among[index] } : undefined;
  }

  /** Runs an act of the person, and gives the lines that it took away and those that it wrote. */
  async changeBy(act) {
    const before = this.lines;
    const result = await act();
    const after = this.lines;
    const [gone, come] = [without(before, after), without(after, before)];
    return { result, gone, come, keepsOrder: without(before, gone).join() === without(after, come).join() };
  }

  /** The same for an act that Undo is to take back. */
  async act(act) {
    const text = this.project.read();
    const change = await this.changeBy(act);
    if (this.project.read() !== text) this.acts = { undo: [...this.acts.undo, change], redo: [] };
    return change;
  }
}

function without(lines, others) {
  const left = [...others];
  return lines.filter((line) => !(left.includes(line) && left.splice(left.indexOf(line), 1)));
}

const wordsOf = (line) => line.slice(6).replace(/ <!--.*/, "");
const nameOf = (line) => /<!-- (.*) -->/.exec(line)?.[1] ?? /no\. \d+/.exec(line)[0];

function byOther(desk, at, change) {
  const { project, lines } = desk;
  const index = at % lines.length;
  if (lines.length === 0) return;
  const withEnds = (some) => some.map((line) => `${line}\n`).join("");
  project.write({ [TASK]: project.read().replace(withEnds(lines), withEnds(change(lines, index, lines[index]))) });
}

/** The other writer gives a line a name where the person's new one has none. */
const named = (line, words) => `${line.slice(0, 6)}${words} <!-- ${nameOf(line)} -->`;

async function takeBack(desk, direction) {
  const text = desk.project.read();
  const last = desk.acts[direction].at(-1);
  const { result: refused, ...change } = await desk.changeBy(() => desk.service.editing[direction]());
  if (refused || !last) {
    expect(desk.project.read()).toBe(text);
    expect(Boolean(refused)).toBe(Boolean(last));
    if (refused?.skip?.()) desk.acts[direction].pop();
    return;
  }
  expect([change.gone, change.come]).toEqual([last.come, last.gone]);
  if (last.keepsOrder) expect(change.keepsOrder).toBe(true);
  desk.acts[direction].pop();
  desk.acts[direction === "undo" ? "redo" : "undo"].push({ ...change, keepsOrder: last.keepsOrder });
}

const MOVES = {
  otherRemoves: (desk, at) => byOther(desk, at, (lines, index) => lines.toSpliced(index, 1)),
  otherAdds: (desk, at) =>
    byOther(desk, at, (lines, index) => lines.toSpliced(index, 0, `- [ ] ${desk.fresh("By the other")}`)),
  otherRewords: (desk, at) =>
    byOther(desk, at, (lines, index, line) => lines.with(index, named(line, desk.fresh(wordsOf(line))))),
  otherTicks: (desk, at) => byOther(desk, at, (lines, index, line) => lines.with(index, line.replace("[ ]", "[x]"))),

  /** A hidden panel misses some of the other's writes. */
  panelDraws(desk) {
    if (desk.open) desk.open.draft = followed(desk.open.draft, desk.items);
  },

  startsTyping(desk, at) {
    const draft = desk.seen(at);
    if (draft) desk.open ??= { draft, name: nameOf(desk.lines[draft.index]) };
  },

  keepsTheirs: (desk) => (desk.open = undefined),

  async saves(desk) {
    if (!desk.open) return;
    const { draft, name } = desk.open;
    desk.open = undefined;
    const own = desk.lines.find((line) => nameOf(line) === name);
    // An item with no comment is known by the number in its words, which therefore stays.
    const text = desk.fresh(draft.was.text);
    const change = changeOnSaving(draft, desk.items, { text, detail: "" });
    const { gone, come, keepsOrder } = await desk.act(() => desk.service.editing.change(change));
    expect([come.map(wordsOf), keepsOrder]).toEqual([[text], true]);
    if (change.over === undefined) expect(gone).toEqual([own]);
    else expect(gone.map(wordsOf)).toEqual(change.over ? [change.over.text] : []);
    // What was shown as their version must not be an item that the person saw beside their own.
    if (change.over && gone[0] !== own) expect(draft.among.map(({ text }) => text)).not.toContain(change.over.text);
    const isUnique = draft.was.text !== TWIN;
    if (isUnique && own && wordsOf(own) === draft.was.text) expect(change.over).toBeUndefined();
  },

  async adds(desk) {
    const to = { text: desk.fresh("By the person"), detail: "" };
    const { gone, come } = await desk.act(() =>
      desk.service.editing.change({ field: "criteria", index: 0, was: null, to }),
    );
    expect([gone, come.map(wordsOf)]).toEqual([[], [to.text]]);
  },

  /** The other writer gets in between the click and the write. */
  async removes(desk, at) {
    const seen = desk.seen(at);
    if (!seen) return;
    const own = desk.lines[seen.index];
    if (at % 3 === 0) MOVES.otherRemoves(desk, at / 3);
    const remove = () => desk.service.editing.change({ ...seen, to: null }).catch((error) => error);
    const { result: error, gone, come } = await desk.act(remove);
    expect([gone, come]).toEqual([error ? [] : [own], []]);
    if (at % 3 !== 0) expect(error).toBeUndefined();
  },

  async moves(desk, at) {
    const seen = desk.seen(at);
    // Twins that change places look as they did, so nothing could follow one of them.
    if (!seen || seen.index === 0 || seen.was.text === seen.among[seen.index - 1].text) return;
    const { lines } = desk;
    await desk.act(() => desk.service.editing.change({ ...seen, to: seen.was, moveTo: seen.index - 1 }));
    expect(desk.lines).toEqual(lines.toSpliced(seen.index - 1, 2, lines[seen.index], lines[seen.index - 1]));
    MOVES.panelDraws(desk);
  },

  async ticks(desk, at) {
    const seen = desk.seen(at);
    if (!seen) return;
    const { editing, decisions } = desk.service;
    const own = desk.lines[seen.index];
    const checked = own.startsWith("- [ ]");
    const target = {
      field: "criteria",
      index: seen.index,
      text: seen.was.text,
      revision: revisionOf(desk.service.task()),
    };
    const { gone, come } = await desk.act(() =>
      editing.trackTick(target, checked, () => decisions.tick(target, checked)),
    );
    expect([gone, come]).toEqual([[own], [own.replace(/\[.\]/, checked ? "[x]" : "[ ]")]]);
  },

  undoes: (desk) => takeBack(desk, "undo"),
  redoes: (desk) => takeBack(desk, "redo"),
};

const oneOf = (...names) => fc.tuple(fc.constantFrom(...names), fc.nat(20));
const BY_OTHER = ["otherRemoves", "otherRemoves", "otherAdds", "otherRewords", "otherTicks", "panelDraws"];
const meanwhile = fc.array(oneOf(...BY_OTHER), { maxLength: 3 });
const turn = fc.oneof(
  fc
    .tuple(oneOf("startsTyping"), meanwhile, oneOf("saves", "saves", "saves", "keepsTheirs"))
    .map(([start, writes, end]) => [start, ...writes, end]),
  fc.tuple(oneOf("adds", "removes", "moves", "ticks")),
  fc.tuple(meanwhile, oneOf("undoes")).map(([writes, undo]) => [...writes.slice(0, 1), undo]),
  fc.tuple(oneOf("undoes"), oneOf(...BY_OTHER), oneOf("redoes")),
);

test("no words of either writer are lost unless they chose so, and no other item changes", async () => {
  const twins = fc.array(fc.boolean(), { minLength: 3, maxLength: WORDS.length });
  await fc.assert(
    fc.asyncProperty(twins, fc.array(turn, { minLength: 3, maxLength: 8 }), async (twins, turns) => {
      const desk = new Desk(twins);
      for (const [move, at] of turns.flat()) await MOVES[move](desk, at);
    }),
    { seed: Number(process.env.SEED ?? 20261231), numRuns: Number(process.env.RUNS ?? 30) },
  );
});
