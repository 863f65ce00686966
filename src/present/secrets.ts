const MASK = "[masked]";

/** Each pattern's first group, where it has one, is kept. */
const SHAPES = [
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:[^]{0,16000}?-----END [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----|(?:\s*[A-Za-z0-9+/=]{16,})*)/g,
  /(?:\b|(?<=\\[nrt]))(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|npm_[A-Za-z0-9]{30,}|pypi-[\w-]{30,}|hf_[A-Za-z0-9]{30,})/g,
  /(?:\b|(?<=\\[nrt]))(?:sk-(?=[\w-]{0,60}[\dA-Z])[\w-]{20,}|[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|xox[abeprs]-[\w-]{10,}|AIza[\w-]{30,}|(?:AKIA|ASIA)[A-Z0-9]{16})/g,
  /(?:\b|(?<=\\[nrt]))eyJ[\w-]{8,4000}\.[\w-]{8,8000}\.[\w-]{8,}/g,
  /(:\/\/[^\s:/@]{0,200}:)(?:[^\s/]{1,400}|(?![\d:/$%{])[^\s@"']{1,100})(?=@)/g,
  /\b(Bearer |Authorization:? +(?:Basic|token) )[\w.~+/=-]{16,}/gi,
  /\b([A-Z\d_]{0,40}(?:TOKEN|SECRET|PASSWORD|API_KEY|ACCESS_KEY)=["']?)(?![$%])[^\s"'`]{8,}/g,
];

const SECRET_NAME = /TOKEN|SECRET|PASSW(?:OR)?D|PASSPHRASE|CREDENTIAL|APIKEY|(?:^|_)(?:KEY|PASS|AUTH|PAT)$|_KEY_/i;
const NAMES_A_PLACE = /_(?:PATH|FILE|DIR|SOCK|URL|TOKENS)$/i;

export type Mask = (text: string) => string;

/** Masks common token shapes, and the values of the secret-named variables in an environment. */
export function maskerFor(env: Record<string, string | undefined>): Mask {
  // Short values such as "1" or "true" would blot out ordinary output, and so would POSTGRES_PASSWORD=postgres.
  const values = Object.entries(env)
    .flatMap(([name, value = ""]) =>
      SECRET_NAME.test(name) && !NAMES_A_PLACE.test(name) && !name.toLowerCase().includes(value.toLowerCase())
        ? [value, ...value.split(/\r?\n/)]
        : [],
    )
    .filter((value) => value.trim().length >= 6)
    .sort((a, b) => b.length - a.length);
  return (text) => {
    const shaped = SHAPES.reduce(
      (result, shape) => result.replace(shape, (_, kept: unknown) => (typeof kept === "string" ? kept : "") + MASK),
      text,
    );
    return values.reduce((result, value) => result.replaceAll(value, MASK), shaped);
  };
}
