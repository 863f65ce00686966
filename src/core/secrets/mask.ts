import { secretsIn, type Environment, type KnownSecrets } from "./known-secrets";
import { assignsSecret, isWords, looksRandom, type Assignment } from "./secret-values";

// Output can be megabytes on one line. So each pattern looks a bounded way ahead, or consumes whatever it looked at.

const MASK = "[masked]";

export type Mask = (text: string) => string;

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
      /whsec_[A-Za-z\d+/=]{16,}/,
      /(?:xox[abeprs]|xapp)-[\w-]{10,}/,
      /(?<=hooks\.slack\.com\/services\/)[\w/]{20,}/,
      /AIza[\w-]{30,}|GOCSPX-[\w-]{20,}/,
      /SG\.[\w-]{16,}\.[\w-]{16,}/,
      /(?:key-|shp(?:at|ss|ca)_|do[opr]_v1_)[a-f\d]{32,}/,
      /sntry[su]_[\w+/=]{30,}/,
      /(?:AKIA|ASIA)[A-Z\d]{16}/,
    ),
  "g",
);

const JWT = new RegExp(WORD_START + /eyJ[\w-]{8,}(\.[\w-]{8,}\.[\w-]{8,})?/.source, "g");

function maskKnownShapes(text: string): string {
  return text
    .replace(KNOWN_TOKEN, (token) => (/^(?:sk|pypi)-/.test(token) && isWords(token) ? token : MASK))
    .replace(JWT, (whole, rest?: string) => (rest ? MASK : whole));
}

// Each of these has two groups: what leads up to a value, and the value.
const URL_PASSWORD = /(:\/\/[^\s:/@]{0,200}:)([^\s/]{1,400}|(?![\d:/$%{])[^\s@"']{1,100})(?=@)/g;
/** A DSN, or a clone's address, has its key where the user's name goes. */
const URL_KEY = /(:\/\/)([\w.~%-]{16,200})(?=:[^\s/@]{0,400}@|@)/g;
const QUERY_KEY = /([?&](?:key|sig|signature|code)=)([\w.~%+/=-]{16,})/gi;
const BEARER = /\b(Bearer )([\w.~+/=-]{16,})/gi;
const AUTHORIZATION = /(Authorization[\\"':=> ]{1,8}(?:(?:Basic|Bearer|Token|ApiKey) {1,4})?)([\w.~+/=-]{8,})/gi;
const COOKIES = /\b(Cookie["']?: )([^\r\n]+)/gi;
const COOKIE_VALUE = /(=)([^\s;"']+)/g;

const maskValues = (text: string, pattern: RegExp, isSecret: (value: string) => boolean): string =>
  text.replace(pattern, (whole, lead: string, value: string) => (isSecret(value) ? lead + MASK : whole));

const NAME_END = anyOf(
  /pass(?:word|wd|phrase)|secret|token|credentials?/,
  /(?:api|access|secret|private|signing|encryption|master|account|license)[_-]?key(?:_base)?/,
  /_(?:pass|pwd|auth|key|salt)/,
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

/** So many characters from the start or end of a random value are no coincidence. */
const FRAGMENT = 8;

/** Other values may well share a domain or a time of day with a secret. */
const isRandom = (fragment: string): boolean =>
  (fragment.match(/[A-Za-z\d]{6,}/g) ?? []).some((run) => /[a-z]/i.test(run) && !isWords(run));

/** Test runners shorten a long string to its start and end, as in `'9f3c1e7ab2d8...e1a7d3b8c2f40'`. */
function maskFragments(text: string, value: string): string {
  const [start, end] = [value.slice(0, FRAGMENT), value.slice(-FRAGMENT)];
  if (!text.includes(start) && !text.includes(end)) return text;
  let masked = text;
  for (let length = Math.min(value.length - 1, 200); length >= FRAGMENT; length--) {
    for (const fragment of [value.slice(0, length), value.slice(-length)])
      if (isRandom(fragment)) masked = masked.replaceAll(fragment, MASK);
  }
  return masked;
}

function maskEach(text: string, values: string[]): string {
  const masked = values.reduce((result, value) => result.replaceAll(value, MASK), text);
  return values.filter((value) => !value.includes("://") && !isWords(value)).reduce(maskFragments, masked);
}

/** The values come first, since a pattern could take only a part of one. */
function maskCertain(text: string, values: string[]): string {
  const masked = maskKnownShapes(maskEach(text.replace(PRIVATE_KEY, MASK), values));
  return [URL_KEY, QUERY_KEY].reduce((result, pattern) => maskValues(result, pattern, looksRandom), masked);
}

/** For output: masks the known secrets, token shapes, and credentials in URLs, headers and settings. */
export function maskOutput(text: string, known: KnownSecrets): string {
  const isCredential = (value: string): boolean => !isWords(value);
  let masked = maskValues(maskCertain(text, known.inOutput), URL_PASSWORD, () => true);
  masked = maskValues(masked, BEARER, isCredential);
  masked = maskValues(masked, AUTHORIZATION, isCredential);
  masked = masked.replace(COOKIES, (line) => maskValues(line, COOKIE_VALUE, looksRandom));
  return maskAssignments(masked, assignsSecret);
}

/** For notes, where a wrong guess would destroy someone's words: masks only what can be nothing but a secret. */
export function maskNote(text: string, known: KnownSecrets): string {
  let masked = maskCertain(text, known.inNotes);
  for (const pattern of [URL_PASSWORD, BEARER, AUTHORIZATION]) masked = maskValues(masked, pattern, looksRandom);
  return maskAssignments(masked, ({ value }) => looksRandom(value));
}

export function maskerFor(env: Environment): Mask {
  const known = secretsIn(env);
  return (text) => maskOutput(text, known);
}

/** Also masks the secrets among variables that were added for a run. */
export function withSecretsOf(added: Environment | undefined, mask: Mask): Mask {
  if (!added || Object.keys(added).length === 0) return mask;
  const { inOutput } = secretsIn(added);
  return (text) => mask(maskEach(text, inOutput));
}

const OPEN_KEY = new RegExp(`-----BEGIN ${KEY_LABEL}(?![^]*-----END )`);
const LONGEST_KEY = 20_000;
/** A runner's dots show that it is alive, and cannot be the start of a secret. */
const PROGRESS = /(?:^|\s)\.+$/;

/** Masks output that comes in pieces. It holds back an unfinished line or private key, whose rest may be on its way. */
export class MaskedStream {
  private held = "";

  constructor(
    private readonly mask: Mask,
    private readonly show: (text: string) => void,
  ) {}

  write(piece: string): void {
    const text = this.held + piece;
    const lastLine = text.lastIndexOf("\n") + 1;
    let end = PROGRESS.test(text.slice(Math.max(lastLine, text.length - 200))) ? text.length : lastLine;
    const from = Math.max(0, end - LONGEST_KEY);
    const openKey = text.slice(from, end).search(OPEN_KEY);
    if (openKey >= 0) end = from + openKey;
    this.held = text.slice(end);
    if (end > 0) this.show(this.mask(text.slice(0, end)));
  }

  /** Shows what was held back. If the output `wasCut`, its last word may be half a secret, and is left out. */
  end({ wasCut = false } = {}): void {
    const rest = wasCut ? this.held.slice(0, this.held.length - endOf(this.held, /\S/).length) : this.held;
    this.held = "";
    if (rest) this.show(this.mask(rest));
  }
}
