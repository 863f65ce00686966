// pytest prints no name of a passing test. Its options for that are unsafe to add unasked: `--junitxml` replaces the
// project's own report and is overwritten by a second call, and `-v` or `-rA` change output that a check may search.
// So a plugin is put where pytest finds it by itself. If it is not found, pytest runs as it always does.
import fs from "node:fs";
import path from "node:path";

const PLUGIN = `"""Lists the tests of a pytest run for Task State. PYTEST_DONT_REWRITE"""
import os
import re
import time
from xml.etree import ElementTree

HOME = os.path.dirname(__file__)
# Tests may patch these.
now, write = time.time, open


def printable(text):
    return re.sub("[\\\\x00-\\\\x08\\\\x0b-\\\\x1f\\\\ud800-\\\\udfff\\\\ufffe\\\\uffff]", "?", text)


class Recorder:
    def __init__(self, config, folder):
        self.config, self.folder, self.cases = config, folder, {}
        self.suite = ElementTree.Element("testsuite")

    def pytest_runtest_logreport(self, report):
        if report.nodeid not in self.cases:
            name = printable(self.config.cwd_relative_nodeid(report.nodeid))
            title, bracket, parameters = name.partition("[")
            case = ElementTree.SubElement(self.suite, "testcase", name=title.replace("::", " > ") + bracket + parameters)
            case.set("file", name.split("::")[0])
            if getattr(report, "location", None) and report.location[1] is not None:
                case.set("line", str(report.location[1] + 1))
            # It stays skipped unless its body is seen to pass.
            ElementTree.SubElement(case, "skipped")
            self.cases[report.nodeid] = case
        case = self.cases[report.nodeid]
        if report.failed or (report.passed and report.when == "call"):
            for skipped in case.findall("skipped"):
                case.remove(skipped)
        if report.failed:
            message = getattr(getattr(report.longrepr, "reprcrash", None), "message", None) or str(report.longrepr)
            ElementTree.SubElement(case, "failure", message=printable(message[:1000]))

    def pytest_collectreport(self, report):
        if report.failed:
            ElementTree.SubElement(self.suite, "error")
        elif report.skipped:
            case = ElementTree.SubElement(self.suite, "testcase", name=printable(report.nodeid))
            ElementTree.SubElement(case, "skipped")

    def pytest_unconfigure(self):
        os.environ["TASKSTATE_PYTEST"] = self.folder
        if not len(self.suite):
            return
        try:
            name = "pytest-%f-%d-%d.xml" % (now(), os.getpid(), id(self))
            with write(os.path.join(self.folder, name), "wb") as file:
                file.write(ElementTree.tostring(self.suite))
        except OSError:
            pass


def pytest_configure(config):
    # Taken out of the environment, so that a pytest started by a test, or an xdist worker, records nothing.
    folder = os.environ.pop("TASKSTATE_PYTEST", None)
    if not folder:
        return
    config.pluginmanager.register(Recorder(config, folder))
    others = [entry for entry in os.environ.pop("PYTHONPATH", "").split(os.pathsep) if entry != HOME]
    if any(others):
        os.environ["PYTHONPATH"] = os.pathsep.join(others)
`;

const FILES = {
  "taskstate_pytest.py": PLUGIN,
  "taskstate-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: taskstate\nVersion: 1\n",
  "taskstate-1.dist-info/entry_points.txt": "[pytest11]\ntaskstate = taskstate_pytest\n",
};

const LARGEST_SCRIPT = 100_000;

/** The text of the command, and of the Makefile or shell scripts that it runs. */
function scriptsOf(command: string, folder: string): string {
  const files = command.split(/[\s;&|"']+/).filter((word) => word.endsWith(".sh"));
  if (/\bmake\b/.test(command)) files.push("Makefile");
  const texts = files.map((name) => {
    try {
      const file = path.resolve(folder, name);
      const stats = fs.statSync(file);
      return stats.isFile() && stats.size < LARGEST_SCRIPT ? fs.readFileSync(file, "utf8") : "";
    } catch {
      return "";
    }
  });
  return [command, ...texts].join("\n");
}

/** The variables under which each pytest of a check names all its tests. Reports go to `scratch`. */
export function pytestEnvironment(
  command: string,
  folder: string,
  scratch: string,
  env: NodeJS.ProcessEnv,
): NodeJS.ProcessEnv {
  const scripts = scriptsOf(command, folder);
  // The plugin would show in a list of the installed packages.
  if (!/\bpy\.?test\b/.test(scripts) || /\bpip3? (?:freeze|list)\b/.test(scripts)) return {};
  if (scripts.includes("PYTHONPATH")) {
    // Ours would be dropped, or would beat a default as in `PYTHONPATH ?= src`. Where nothing reads the output,
    // pytest 8.1 and later can print the names instead. Older ones ignore the setting.
    const isOutputRead = /[|>`]|\$\(|--co\b|--collect-only/.test(scripts);
    return isOutputRead ? {} : { PYTEST_ADDOPTS: `-o verbosity_test_cases=1 ${env.PYTEST_ADDOPTS ?? ""}`.trim() };
  }
  const home = path.join(scratch, "python");
  for (const [name, text] of Object.entries(FILES)) {
    fs.mkdirSync(path.dirname(path.join(home, name)), { recursive: true });
    fs.writeFileSync(path.join(home, name), text);
  }
  return { PYTHONPATH: [env.PYTHONPATH, home].filter(Boolean).join(path.delimiter), TASKSTATE_PYTEST: scratch };
}
