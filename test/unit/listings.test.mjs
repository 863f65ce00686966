import fc from "fast-check";
import { expect, test } from "vitest";
import { differingFiles } from "../../src/core/code/tree";

const SEED = Number(process.env.SEED ?? 20261230);

test("two listings differ in the same files, whatever their order", () => {
  const listing = fc
    .array(fc.tuple(fc.constantFrom(..."abcdef"), fc.constantFrom("1", "2")))
    .map((all) => new Map(all));
  fc.assert(
    fc.property(listing, listing, (one, other) => {
      expect(differingFiles(one, other)).toEqual([..."abcdef"].filter((file) => one.get(file) !== other.get(file)));
    }),
    { seed: SEED },
  );
});
