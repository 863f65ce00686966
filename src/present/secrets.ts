import { assignsSecret, isStandIn, isWords, looksRandom, type Assignment } from "./secret-values";

// Output can be megabytes on one line. So each pattern looks a bounded way ahead, or consumes whatever it looked at.

const MASK = "[masked]";

export type Mask = (text: string) => string;
type Environment = Record<string, string | undefined>;

const anyOf = (...patterns: RegExp[]): string => `(?:${patterns.map(({ source }) => source).join("|")})`;

/** In JSON, a token at the start of a line comes right after the "n" of "\n". */
const WORD_START = anyOf(/\b/, /(?<=\\[nrt])/);

const KEY_LABEL = /[A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----/.source;
const WHOLE_KEY = `(?:(?!-----)[^]){0,16000}-----END ${KEY_LABEL}`;
const CUT_OFF_KEY = /(?:(?:\s|\\[nr])*[A-Za-z\d+/=]{16,})+/.source;
const PRIVATE_KEY = new RegExp(`-----BEGIN ${KEY_LABEL}(?:${WHOLE_KEY}|${CUT_OFF_KEY})`, "g");

const KNOWN_TOKEN = new RegExp(
  WORD_START +
    anyOf(
      /gh[pousr]_[A-Za-z\d]{20,}/,
      /github_pat_\w{20,}/,
      /glpat-[\w-]{20,}/,
      /(?:npm|hf)_[A-Za-z\d]{30,}/,
      /pypi-[\w-]{30,}/,
      /sk-[\w-]{20,}/,
      /[sr]k_(?:live|test)_[A-Za-z\d]{16,}/,
      /xox[abeprs]-[\w-]{10,}/,
      /AIza[\w-]{30,}/,
      /(?:AKIA|ASIA)[A-Z\d]{16}/,
    ),
  "g",
);

const JWT = new RegExp(WORD_START + /eyJ[\w-]{8,}(\.[\w-]{8,}\.[\w-]{8,})?/.source, "g");

function maskKnownShapes(text: string): string {
  return text
    .replace(PRIVATE_KEY, MASK)
    .replace(KNOWN_TOKEN, (token) => (/^(?:sk|pypi)-/.test(token) && isWords(token) ? token : MASK))
    .replace(JWT, (whole, rest?: string) => (rest ? MASK : whole));
}

// Each of these has two groups: what leads up to a value, and the value.
const URL_PASSWORD = /(:\/\/[^\s:/@]{0,200}:)([^\s/]{1,400}|(?![\d:/$%{])[^\s@"']{1,100})(?=@)/g;
const BEARER = /\b(Bearer )([\w.~+/=-]{16,})/gi;
const AUTHORIZATION = /(Authorization[\\"':=> ]{1,8}(?:(?:Basic|Bearer|Token|ApiKey) {1,4})?)([\w.~+/=-]{8,})/gi;
const COOKIES = /\b(Cookie["']?: )([^\r\n]+)/gi;
const COOKIE_VALUE = /(=)([^\s;"']+)/g;

const maskValues = (text: string, pattern: RegExp, isSecret: (value: string) => boolean): string =>
  text.replace(pattern, (whole, lead: string, value: string) => (isSecret(value) ? lead + MASK : whole));

const NAME_END = anyOf(
  /pass(?:word|wd|phrase)|secret|token|credentials?/,
  /(?:api|access|secret|private|signing|encryption|master|account|license)[_-]?key(?:_base)?/,
  /_(?:pass|pwd|auth)/,
);
/** `==` compares and `::` is a path, so neither is a sign. */
const SIGN = /[ \t]{0,40}(?:=>|:=|=(?!=)|:(?!:))[ \t]{0,40}/.source;
/** The quote has a backslash where JSON is printed inside JSON. */
const QUOTED = /(?<quote>\\?["'`])(?<quoted>(?:\\.|[^\\\r\n]){0,1000}?)\k<quote>/.source;
const BARE = /["']?(?<bare>(?:[^\s"'`\\,;&]|[,;&](?![\s"']|$|[\w-]{1,40}[=:]))+)/.source;
const ASSIGNMENT = new RegExp(`(?<end>${NAME_END})(?:\\\\?["'])?(?<sign>${SIGN})(?:${QUOTED}|${BARE})`, "gi");
const CONTEXT_LENGTH = 80;

/** `endOf("a b-c", /[\w-]/)` is "b-c". A pattern that ends in `$` would be slow, since it tries every start. */
function endOf(text: string, character: RegExp): string {
  let start = text.length;
  while (start > 0 && character.test(text.charAt(start - 1))) start--;
  return text.slice(start);
}

function maskAssignments(text: string, isSecret: (assignment: Assignment) => boolean): string {
  const pieces: string[] = [];
  let copied = 0;
  for (const { 0: whole, index, groups = {} } of text.matchAll(ASSIGNMENT)) {
    const { end = "", sign = "", quote = "", quoted, bare = "" } = groups;
    const stop = index + whole.length;
    const before = text.slice(Math.max(0, index - CONTEXT_LENGTH), index);
    const nameStart = endOf(before, /[\w-]/);
    // The bracket in `login(password=abc)` is not part of the value.
    const closing = quoted === undefined ? endOf(bare, /[)\]}>.:]/) : quote;
    const value = quoted ?? bare.slice(0, bare.length - closing.length);
    const startsLine = /(?:^|\n)[ \t<>+-]*$/.test(before.slice(0, before.length - nameStart.length));
    const endsLine = /^[ \t]*(?:[\r\n#]|$)/.test(text.slice(stop, stop + CONTEXT_LENGTH));
    const isQuoted = quoted !== undefined;
    if (!isSecret({ name: nameStart + end, sign, value, isQuoted, fillsLine: startsLine && endsLine })) continue;
    pieces.push(text.slice(copied, stop - closing.length - value.length), MASK);
    copied = stop - closing.length;
  }
  return pieces.join("") + text.slice(copied);
}

const SECRET_NAME = /TOKEN|SECRET|PASSW(?:OR)?D|PASSPHRASE|CREDENTIAL|APIKEY|(?:^|_)(?:KEY|PASS|AUTH|PAT)$|_KEY_/i;
/** As in `SSH_KEY_NAME`: it says something about a secret, and does not hold one. */
const ABOUT_A_SECRET =
  /_(?:PATH|FILE|DIR|SOCK|URL|TOKENS|NAME|USER|USERNAME|TYPE|HEADER|PREFIX|PROVIDER|STORE|HELPER|MODE|ALGORITHM|TTL)$/i;

/** The values of secret-named variables, and each of their lines. The longest comes first. */
function secretsIn(env: Environment, isSecret: (value: string) => boolean): string[] {
  return Object.entries(env)
    .filter(([name]) => SECRET_NAME.test(name) && !ABOUT_A_SECRET.test(name))
    .flatMap(([name, value = ""]) =>
      // POSTGRES_PASSWORD=postgres would blot out ordinary output.
      name.toLowerCase().includes(value.toLowerCase()) ? [] : [value, ...value.split(/\r?\n/)],
    )
    .filter(isSecret)
    .sort((a, b) => b.length - a.length);
}

const maskEach = (text: string, values: string[]): string =>
  values.reduce((result, value) => result.replaceAll(value, MASK), text);

/** For output: masks token shapes, credentials in URLs, headers and settings, and an environment's secrets. */
export function maskerFor(env: Environment): Mask {
  const values = secretsIn(env, (value) => value.trim().length >= 6 && !(isWords(value) && isStandIn(value)));
  const isCredential = (value: string): boolean => !isWords(value);
  return (text) => {
    // A known value goes before the patterns that could take only a part of it.
    let masked = maskEach(maskKnownShapes(text), values);
    masked = maskValues(masked, URL_PASSWORD, () => true);
    masked = maskValues(masked, BEARER, isCredential);
    masked = maskValues(masked, AUTHORIZATION, isCredential);
    masked = masked.replace(COOKIES, (line) => maskValues(line, COOKIE_VALUE, looksRandom));
    return maskAssignments(masked, assignsSecret);
  };
}

/** Also masks the secrets among variables that were added for a run. */
export function withSecretsOf(added: Environment | undefined, mask: Mask): Mask {
  if (!added || Object.keys(added).length === 0) return mask;
  const maskAdded = maskerFor(added);
  return (text) => mask(maskAdded(text));
}

/** For notes, where a wrong guess would destroy someone's words: masks only what can be nothing but a secret. */
export function certainSecretsMaskerFor(env: Environment): Mask {
  // A short word may stand in a note for its own sake. A passphrase or a mix of letters and digits does not.
  const values = secretsIn(env, (value) => !/^[/~]/.test(value) && value.trim().length >= (isWords(value) ? 16 : 8));
  return (text) => {
    let masked = maskEach(maskKnownShapes(text), values);
    for (const pattern of [URL_PASSWORD, BEARER, AUTHORIZATION]) masked = maskValues(masked, pattern, looksRandom);
    return maskAssignments(masked, ({ value }) => looksRandom(value));
  };
}
