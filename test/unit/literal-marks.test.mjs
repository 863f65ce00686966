import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { literalMarks } from "../../src/core/common/text";

const parser = new MarkdownIt("zero").enable(["emphasis", "link"]);
parser.inline.ruler.before("emphasis", "literal_marks", literalMarks);
const shown = (text) => parser.renderInline(text);

test.each([
  "__init__.py",
  "Calls __init__ and __repr__, once",
  "__tests__/a.js and pkg\\__pycache__\\b",
  "src/**/*.ts and test/**/*.ts",
  "**/*.js or **/*.ts",
  "*.js and *.ts",
  "*.js,*.ts",
  "*.test.* files",
  "*_test.go and test_*",
  "a*b*c",
  "2**8 + 3**2 and 2*(3+4)*5",
  "pages/_app_/x and snake_case_name",
  "f(*args, **kwargs)",
])("%s shows as typed", (text) => expect(shown(text)).toBe(text));

test.each([
  ["Is **bold** and *soft*.", "Is <strong>bold</strong> and <em>soft</em>."],
  ["**Note:** (_really_), __two words__", "<strong>Note:</strong> (<em>really</em>), <strong>two words</strong>"],
  ["**All *.js files** and *__init__.py*", "<strong>All *.js files</strong> and <em>__init__.py</em>"],
  ["***Both.*** Wait *for it*...", "<em><strong>Both.</strong></em> Wait <em>for it</em>..."],
  ["**_Both at once_**", "<strong><em>Both at once</em></strong>"],
  ["这是**重点**内容", "这是<strong>重点</strong>内容"],
  ["[__init__.py](a.py)", '<a href="a.py">__init__.py</a>'],
])("%s keeps its emphasis", (text, html) => expect(shown(text)).toBe(html));
