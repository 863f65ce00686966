import assert from "node:assert/strict";
import { test } from "node:test";
import { exportCustomers } from "../src/export.js";
import { parseCsv } from "../src/parse.js";

test("a plain row is not quoted", () => {
  assert.equal(exportCustomers([{ name: "Elm", city: "York", balance: 3 }]), "name,city,balance\nElm,York,3\n");
});

test("quotes stay in the name", () => {
  const [, row] = parseCsv(exportCustomers([{ name: 'The "Yew" Inn', city: "Bath", balance: 0 }]));
  assert.equal(row[0], 'The "Yew" Inn');
});
