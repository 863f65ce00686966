import assert from "node:assert/strict";
import { test } from "node:test";
import { exportCustomers } from "../src/export.js";
import { parseCsv } from "../src/parse.js";

test("a comma stays in the name", () => {
  const [, row] = parseCsv(exportCustomers([{ name: "Birch, Oak & Co", city: "Leeds", balance: 12 }]));
  assert.equal(row[0], "Birch, Oak & Co");
});
