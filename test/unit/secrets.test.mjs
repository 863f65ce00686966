import { expect, test } from "vitest";
import { secretsIn } from "../../src/core/secrets/known-secrets";
import { MaskedStream, maskerFor, maskNote, maskOutput } from "../../src/core/secrets/mask";

const env = {
  SHOP_API_KEY: "plum-tree-9",
  DB_PASSWORD: "p.*ss(word",
  POSTGRES_PASSWORD: "postgres",
  USE_TOKEN: "1",
  TOKEN_FILE: "/etc/shop/token",
  HOME: "/home/someone",
  SSH_KEY_NAME: "deploy",
  TOKEN_CACHE: "disabled",
  SIGNING_SECRET: "q7Zp2mXv9Lk4Rt8w",
};
const mask = maskerFor(env);
const maskCertain = (text) => maskNote(text, secretsIn(env));

// Built from parts, so that no scanner takes this file for a leak.
const body = "A1b2".repeat(9);
const key = (end) =>
  `-----BEGIN RSA PRIVATE${" KEY"}-----\n${body}\n${body}${end ? "\n-----END RSA PRIVATE KEY-----" : ""}`;

test.each([
  ...["ghp_", "github_pat_", "glpat-", "npm_", "sk-ant-", "sk_live_", "xoxb-", "AIza", "whsec_"].map((prefix) => [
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

/** In these tables, «» marks what has to be masked. */
const expectMasked = (masker, marked) =>
  expect(masker(marked.replace(/[«»]/g, ""))).toBe(marked.replace(/«.*?»/g, "[masked]"));

test.each([
  "db_password=«hunter2»",
  "db_password=«correcthorse» port=5432",
  "connect(user='app', password='«open sesame»')",
  "login(password=«s3cr3t!x»)",
  "Server=db;Password=«p4ss,w0rd»;Encrypt=true",
  "GET /v1?access_token=«a1b2c3d4»&page=2",
  "--client-secret=«plum-tree»",
  'PASSWORD="«cut0ff-here»',
  "API_TOKEN=«abcdefgh»",
  '{"api_key": "«plumtree»", "user": "someone"}',
  String.raw`"{\"apiKey\":\"«k3y-value»\"}"`,
  String.raw`{"password":"«ab\"cd3fg»"}`,
  '{:password=>"«hunter2»"}',
  "db:\r\n  password: «swordfish»\r\n  host: localhost",
  `aws_secret_access_key = «${body}/x»`,
  `token: «${body}»`,
  "> X-Api-Key: «0f9e8d7c»",
  '"authorization": "Basic «YXBwOmh1bnRlcjI=»"',
  "Authorization: Bearer «abcdefghijklmnopqrstuvwxyz»",
  `Set-Cookie: session=«${body}»; Path=/; SameSite=Strict`,
  "db_password=«my.own.words»",
  "MAILGUN_KEY=«3ax6xnjp29jd6fds4gc373sgvjxteol0»",
  `APP_KEY=«base64:${body}=»`,
  "SENTRY_DSN=https://«0f9e8d7c6b5a49382716f0e1d2c3b4a5»@o1.ingest.test/42",
  `GET /maps?key=«${body}»&zoom=3`,
  `https://hooks.slack.com/services/«T01/B02/${body}»`,
  "git clone ssh://deployment-account@host.test/repo",
  "CACHE_KEY=users primary_key=order_id2 { sort_key: 'created_at' }",
  "password=None",
  "def load(self, password=None):",
  "token: undefined",
  "  password: string",
  "  password: Option<String>,",
  "password = user_input",
  "login(password=new_password)",
  "const token = await readToken();",
  "apiKey: process.env.API_KEY,",
  "password: ${{ secrets.DB_PASSWORD }}",
  "assert password == 'hunter2'",
  "expected { token: 'Identifier' } to equal { token: 'Keyword' }",
  "expected { password: 'is too short' } to equal { password: 'required' }",
  "expected { api_key: 'wrong-key' } to equal { api_key: 'test-key' }",
  "SyntaxError: Unexpected token: punctuation",
  "Bad password: length below 8",
  "test auth::token::refreshes_once ... ok",
  "max_tokens=1000000 PWD=/home/someone/app2",
  "Requests without a Bearer authorization-header get 401",
  "Authorization: required",
  "Make deploy idempotent while the cache is disabled",
])("in output: %s", (marked) => expectMasked(mask, marked));

test.each([
  `Tried «ghp_${body}» and «q7Zp2mXv9Lk4Rt8w»`,
  `Set API_KEY=«${body}».`,
  `Sent Bearer «${body}»`,
  "Use postgres://app:app@localhost/dev with DB_PASSWORD=hunter2hunter2",
  "Renamed plum-tree-9, and made deploy idempotent",
  "The token: refreshAccessTokenOnExpiry was never called",
  "Tried password = base64.b64decode(raw)",
  `The file must start with -----BEGIN PRIVATE${" KEY"}-----`,
  "Set client_secret=settings.oauth2_client_secret",
  "See sk-learn-compatible-Estimator-api and commit 5d41402abc4b2a76b9719d911017c592aa11bb22",
])("in a note: %s", (marked) => expectMasked(maskCertain, marked));

test("a note loses a private key", () => expect(maskCertain(`a ${key(true)} b`)).toBe("a [masked] b"));

test.each([
  "«q7Zp2mXv9Lk4»",
  "«correct horse battery staple»",
  "«https://hooks.test/in/0f9e8d7c6b5a4938»",
  "«postgres://app:app@localhost/dev»",
  "«/x9+Qm2vL0pZ8rT4wYb=»",
  "«0f9e8d7c-6b5a-4938-2716-f0e1d2c3b4a5»",
  "«4111-1111-1111-1111»",
  "development",
  "20240611_add_cents",
  "gpt-4o-mini-2024-07-18",
  "The Corner Shop",
  "http://localhost:3000/api/v1",
  "sqlite:////srv/shop/dev.db",
  "./data/uploads/images/small",
  "a1b2c3",
])("a .env value under a plain name: %s", (marked) => {
  const known = secretsIn({}, [["SETTING", marked.replace(/[«»]/g, "")]]);
  expectMasked((text) => maskOutput(text, known), `got ${marked}.`);
});

test("a known value is masked as JSON or an address has it", () => {
  const value = 'a"b/c+d9Xy2Qw8z';
  const text = `${JSON.stringify(value)} ${encodeURIComponent(value)}`;
  expect(maskOutput(text, secretsIn({}, [["A", value]]))).toBe('"[masked]" [masked]');
});

test.each([
  ["9f3c1e7ab2d84c6f905e1a7d3b8c2f40", "assert '«9f3c1e7ab2d8»...«e1a7d3b8c2f40»' == '9f3c'"],
  [String.raw`Zk8$w\Qp4"Lm7xVt2`, String.raw`assert '«Zk8$w\\Qp4"Lm7xVt2»' == 'test-key'`],
  ["production-9f3c1e7ab2d84c6f", "in production, with '«production-9f3c1e»…'"],
  ["postgres", "role postgres does not exist in /usr/lib/postgresql"],
])("the secret %s, as a runner prints it", (value, marked) =>
  expectMasked((text) => maskOutput(text, secretsIn({}, [["DB_PASSWORD", value]])), marked),
);

function streamed(pieces, ending) {
  const shown = [];
  const stream = new MaskedStream(mask, (text) => shown.push(text));
  for (const piece of pieces) stream.write(piece);
  stream.end(ending);
  return shown;
}

test("output is masked the same wherever it is cut into pieces", () => {
  const text = `ok\ndb_password: hunter22\n${key(true)}\nsent q7Zp2mXv9Lk4Rt8w and ghp_${body}`;
  for (let at = 0; at <= text.length; at++)
    expect(streamed([text.slice(0, at), text.slice(at)]).join("")).toBe(mask(text));
  expect(streamed([...text]).join("")).toBe(mask(text));
});

test("whole lines and a runner's dots show at once, and a word that was cut off never does", () => {
  expect(streamed(["a\nb.py .", ".", "F", "\nsent q7Zp2m"], { wasCut: true })).toEqual([
    "a\nb.py .",
    ".",
    "F\n",
    "sent ",
  ]);
});
