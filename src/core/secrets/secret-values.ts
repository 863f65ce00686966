// Whether a value is a secret, going by how it looks and by the name that it is given to.

const MIN_LENGTH = 6;
const MIN_RANDOM_LENGTH = 16;

const wordSet = (words: string): Set<string> => new Set(words.split(" "));

/** What programs print in a secret's place: its type, its absence or its state. */
const STAND_INS = wordSet(
  "undefined string number boolean object unknown optional required missing invalid incorrect expired revoked " +
    "enabled disabled default hidden masked redacted filtered password secret buffer nullptr mismatch changed",
);

/** Words that give away a test's made-up value, as in "wrong-password". */
const MADE_UP = wordSet("test fake dummy example sample mock expected actual wrong invalid your placeholder");

/** Words that give away a message, as in `password: "is too short"`. */
const IN_A_MESSAGE = wordSet("is are was be must should not no too cannot can't has required invalid missing enter");

/** As in `$TOKEN`, `%TOKEN%`, `<token>`, `{{ token }}` or `[masked]`. A bcrypt hash, `$2b$...`, is none of them. */
const REFERENCE = /^(?:\$[{(a-z_]|%[({\w]|[<{[(]|[*x.•]+$)/i;

/** As in `user.password`, `read_token()` or `Option<String>`. */
const EXPRESSION = /^[a-z_$][\w$.?]*(?:[([<]|::|->)|^[a-z_$][\w$]*\??\.[a-z_.?!]+$/i;

/** A parser's tokens are no credentials. */
const PARSER_TOKEN = /^(?:next|last|first|current|prev|previous|expected|actual|unexpected|start|end)?_?token$/i;

/** Most keys are those of a cache or a table. */
const ANY_KEY = /_(?:key|salt)$/i;
const SECRET_KEY = /(?:api|access|secret|private|signing|encryption|master|account|license)_key$/i;

const partsOf = (value: string): string[] => value.toLowerCase().split(/[\s_.-]+/);

const WORD = /^(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,15})\d?$|^\d{1,3}$/;
const WORD_BREAK = /[\s_./-]+|(?<=[a-z])(?=[A-Z][a-z])/;

/** As in `authorization-header`, `oauth2.Client` or `readAccessToken`. */
export const isWords = (value: string): boolean => value.split(WORD_BREAK).every((part) => !part || WORD.test(part));

export const isStandIn = (value: string): boolean => STAND_INS.has(value.toLowerCase()) || REFERENCE.test(value);

/** Long, and nothing that a person would write as words, code or a path. */
export function looksRandom(value: string): boolean {
  if (value.length < MIN_RANDOM_LENGTH || /\s|:\/\//.test(value)) return false;
  if (REFERENCE.test(value) || EXPRESSION.test(value) || isWords(value)) return false;
  return [/[a-z]/, /[A-Z]/, /\d/].filter((kind) => kind.test(value)).length >= 2;
}

export interface Assignment {
  name: string;
  /** With the spaces around it. */
  sign: string;
  value: string;
  isQuoted: boolean;
  /** Nothing else is on the line, as in YAML or a header. */
  fillsLine: boolean;
}

/** For a name that ends like a secret's. */
export function assignsSecret({ name, sign, value, isQuoted, fillsLine }: Assignment): boolean {
  if (looksRandom(value)) return true;
  if (value.length < MIN_LENGTH || isStandIn(value)) return false;
  if (ANY_KEY.test(name) && !SECRET_KEY.test(name))
    return sign === "=" && name === name.toUpperCase() && /\d/.test(value) && /[a-z]/i.test(value) && !isWords(value);
  const parts = partsOf(value);
  if (value.includes(" ") && parts.some((part) => IN_A_MESSAGE.has(part))) return false;
  // `DB_PASSWORD=...` sets a variable of the environment, so its value is not code.
  if (sign === "=" && name === name.toUpperCase()) return true;
  const isSetting = sign === "=" && fillsLine;
  if (!isQuoted && !isSetting && EXPRESSION.test(value)) return false;

  const isPlainWords = isWords(value) && !/\d/.test(value);
  if (PARSER_TOKEN.test(name)) return /^[\w.+/=-]+$/.test(value) && /\d/.test(value) && /[a-z]/i.test(value);
  if (!isPlainWords) return true;
  if (parts.some((part) => MADE_UP.has(part))) return false;
  if (isQuoted) return true;
  // Bare words are often code, as in `login(password=new_password)`, or prose, as in "Bad password: length".
  if (!fillsLine && value.toLowerCase().endsWith(partsOf(name).at(-1) ?? "")) return false;
  return sign === "=" || (sign.startsWith(":") && fillsLine);
}
