// Which values of an environment, or of a project's `.env` files, are to be masked wherever they stand.
import { isStandIn, isWords } from "./secret-values";

export type Environment = Record<string, string | undefined>;

/** The longest comes first, so that none is masked only in part. */
export interface KnownSecrets {
  inOutput: string[];
  inNotes: string[];
}

const ENV_FILE = /(?:^|[\\/])(?:\.env(?:rc|[._-][^\\/]*)?|[^\\/]+\.env|\.flaskenv|\.dev\.vars)$/i;
const TEMPLATE = /[._-](?:example|sample|template|dist|defaults)(?:\.env)?$|(?:^|[\\/])(?:example|sample)\.env$/i;

/** As `.env.example`, whose values everyone has. */
export const isEnvTemplate = (file: string): boolean => ENV_FILE.test(file) && TEMPLATE.test(file);

export const isEnvFile = (file: string): boolean => ENV_FILE.test(file) && !TEMPLATE.test(file);

const SECRET_NAME =
  /TOKEN|SECRET|PASSW(?:OR)?D|PASSPHRASE|CREDENTIAL|APIKEY|(?:^|_)(?:KEY|PASS|AUTH|PAT|SALT)$|_PWD$|_KEY_/i;
/** As in `SSH_KEY_NAME`: it says something about a secret, and does not hold one. */
const ABOUT_A_SECRET =
  /_(?:PATH|FILE|DIR|SOCK|URL|TOKENS|NAME|USER|USERNAME|TYPE|HEADER|PREFIX|PROVIDER|STORE|HELPER|MODE|ALGORITHM|TTL)$/i;

/** The passwords that servers come with. Masking one would give it away, and blot out ordinary output. */
const WELL_KNOWN = /^(?:postgres(?:ql)?|mysql|mariadb|mongodb|rabbitmq|elastic|keycloak|minioadmin|changeme|example)$/i;

/** Under any name, a value of a `.env` file counts from this length. */
const LONG = 12;

const ADDRESS = /^[a-z][\w+.:-]*:\/\/(?:([^/@]*)@)?[^/?#]*(.*)$/is;
const PATH = /^(?:file:)?(?:\.{0,2}[\\/]|~[\\/]|[a-z]:[\\/])/i;

const isPlainPart = (part: string): boolean => isWords(part) || part.length < LONG;

/** A path, an address with no credentials, or a name in plain words. People need these to read a failure. */
function isPlain(value: string): boolean {
  const [address, login, rest = ""] = ADDRESS.exec(value) ?? [];
  if (address) return !login?.includes(":") && `${login ?? ""}/${rest}`.split(/[/?&=#]/).every(isPlainPart);
  if (PATH.test(value)) return !/[+=]/.test(value) && value.split(/[\\/]/).every(isPlainPart);
  // A name or a version, as `20240611_add_cents`. A passphrase has at least four words.
  const parts = value.split(/[\s_./:-]+/).filter((part) => !/^(?:\d{1,8}|\d{1,2}[a-z])$/.test(part));
  return parts.length > 0 && parts.length < 4 && parts.every(isWords);
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** A program may print the password or key of an address by itself. */
function credentialsIn(value: string): string[] {
  const login = ADDRESS.exec(value)?.[1] ?? "";
  const [user = "", password] = login.split(/:(.*)/s);
  if (password === undefined) return isWords(user) ? [] : [user];
  return password === user || WELL_KNOWN.test(password) ? [] : [password, decoded(password)];
}

/** A value as it is, line by line, and as a quoted string or an address would have it. */
const formsOf = (value: string): string[] => [
  value,
  ...value.split(/\r?\n|\\n/),
  JSON.stringify(value).slice(1, -1),
  value.replace(/\\/g, "\\$&"),
  value.replace(/[\\']/g, "\\$&"),
  value.replace(/[^\w.~-]/g, (sign) => (sign.charCodeAt(0) < 128 ? encodeURIComponent(sign) : sign)),
];

function isNamedSecret([name, value]: [string, string]): boolean {
  const isPublic = WELL_KNOWN.test(value) || name.toLowerCase().includes(value.toLowerCase());
  return SECRET_NAME.test(name) && !ABOUT_A_SECRET.test(name) && !isPublic;
}

/** `settings` are the names and values of the project's `.env` files. */
export function secretsIn(env: Environment, settings: [name: string, value: string][] = []): KnownSecrets {
  const variables = Object.entries(env).map(([name, value = ""]): [string, string] => [name, value]);
  const named = [...variables, ...settings].filter(isNamedSecret).map(([, value]) => value);
  const values = settings.map(([, value]) => value);
  const long = values.filter((value) => value.length >= LONG && !isPlain(value));
  const all = [...new Set([...named, ...long, ...values.flatMap(credentialsIn)].flatMap(formsOf))].sort(
    (a, b) => b.length - a.length,
  );
  return {
    inOutput: all.filter((value) => value.trim().length >= 6 && !(isWords(value) && isStandIn(value))),
    // A short word may stand in a note for its own sake. A passphrase or a mix of letters and digits does not.
    inNotes: all.filter(
      (value) => !(PATH.test(value) && isPlain(value)) && value.trim().length >= (isWords(value) ? 16 : 8),
    ),
  };
}
