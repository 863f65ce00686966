import { expect, test } from "vitest";
import { maskerFor } from "../../src/present/secrets";

const mask = maskerFor({
  SHOP_API_KEY: "plum-tree-9",
  DB_PASSWORD: "p.*ss(word",
  POSTGRES_PASSWORD: "postgres",
  USE_TOKEN: "1",
  TOKEN_FILE: "/etc/shop/token",
  HOME: "/home/someone",
});

// Built from parts, so that no scanner takes this file for a leak.
const body = "A1b2".repeat(9);
const key = (end) =>
  `-----BEGIN RSA PRIVATE${" KEY"}-----\n${body}\n${body}${end ? "\n-----END RSA PRIVATE KEY-----" : ""}`;

test.each([
  ...["ghp_", "github_pat_", "glpat-", "npm_", "sk-ant-", "sk_live_", "xoxb-", "AIza"].map((prefix) => [
    `use ${prefix}${body}.`,
    "use [masked].",
  ]),
  [`id AKIA${"QWERTY12".repeat(2)}`, "id [masked]"],
  [`eyJ${body}.${body}.${body}`, "[masked]"],
  [`a\n${key(true)}\nb`, "a\n[masked]\nb"],
  [key(false), "[masked]"],
  ["postgres://app:s3c@ret@db.test/shop", "postgres://app:[masked]@db.test/shop"],
  ["mysql://app:pa/ss9@db.test/shop", "mysql://app:[masked]@db.test/shop"],
  [`"a\\nghp_${body}"`, '"a\\n[masked]"'],
  [`Authorization: Bearer ${body}`, "Authorization: Bearer [masked]"],
  ["MAIL_PASSWORD=hunter2hunter2 make", "MAIL_PASSWORD=[masked] make"],
  ["got plum-tree-9 and p.*ss(word", "got [masked] and [masked]"],
])("masks %s", (text, masked) => expect(mask(text)).toBe(masked));

test.each([
  "1 test in /home/someone, see /etc/shop/token",
  "src/postgres/pool.js",
  "task-runner-with-a-very-long-name",
  "http://localhost:3000/a@b",
  "API_TOKEN=$FROM_THE_VAULT make",
  "commit 5d41402abc4b2a76b9719d911017c592aa11bb22",
])("leaves %s", (text) => expect(mask(text)).toBe(text));
