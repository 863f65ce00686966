/** Folders that tools fill by themselves. */
const FOLDERS = [
  "node_modules",
  "__pycache__",
  "\\.(?:pytest|mypy|ruff)_cache",
  "\\.hypothesis",
  "\\.tox",
  "\\.nox",
  "\\.?venv",
  "[^/]+\\.egg-info",
  "htmlcov",
  "\\.nyc_output",
  "test-results",
  "playwright-report",
  "\\.gradle",
  "\\.turbo",
  "\\.next",
  "\\.claude/worktrees",
  "target/(?:debug|release|tmp|classes|test-classes|surefire-reports|maven-status|generated-(?:test-)?sources)",
  "coverage/(?:lcov-report|tmp)",
];

/** `coverage` may also be a folder of source code, so only the files of a report count. */
const FILES = [
  "[^/]+\\.(?:py[co]|tsbuildinfo|sw[op]|profraw)",
  "\\.coverage(?:\\.[^/]+)?",
  "(?:coverage|junit)\\.(?:xml|out|json)",
  "lcov\\.info",
  "coverage/(?:.+\\.html|clover\\.xml|coverage-[\\w-]+\\.json|[\\w-]+\\.(?:css|png)|(?:prettify|sorter|block-navigation)\\.js)",
  "target/(?:CACHEDIR\\.TAG|\\.rustc_info\\.json)",
  "\\.eslintcache",
  "\\.DS_Store",
  "Thumbs\\.db",
  "npm-debug\\.log",
];

const BY_PRODUCT = new RegExp(`(?:^|/)(?:(?:${FOLDERS.join("|")})(?:/|$)|(?:${FILES.join("|")})$)`);

/** `src/coverage/` or `lib/venv/` is source code, whatever its name. `lib/venv/site-packages/` still is not. */
const AMONG_SOURCE =
  /(?:^|\/)(?:src|lib|app|pages|components)\/(?:.*\/)?(?:venv|test-results|target|coverage)(?:\/|$)(?!.*(?:__pycache__|node_modules|site-packages))/;

/** Whether an untracked path is something that running the checks leaves behind. */
export const isByProduct = (file: string): boolean => BY_PRODUCT.test(file) && !AMONG_SOURCE.test(file);

/** Whether a file is in a folder that builds usually fill. The name alone is too little to take it out of the code. */
export const isBuildOutput = (file: string): boolean =>
  /(?:^|\/)(?:dist|_?build(?:dir|[-_][^/]*)?|out|target|obj)\//.test(file);
