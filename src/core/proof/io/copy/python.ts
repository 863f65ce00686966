// An editable install outside the project, as in the user's site or a conda environment, cannot be rewritten.
// So Python loads a module at its start that turns the project's paths into the copy's, and keeps pip in the copy.
import fs from "node:fs";
import path from "node:path";
import { system } from "../../../common/io/system";

const redirectingModule = (
  real: string,
  copy: string,
  userBase: string,
  theirBase: string,
): string => `"""Leads imports to Task State's scratch copy."""
import os
import site
import sys

REAL, COPY = ${JSON.stringify(real)}, ${JSON.stringify(copy)}
OUR_BASE, THEIR_BASE = ${JSON.stringify(userBase)}, ${JSON.stringify(theirBase)}
redirected = []


def moved(value):
    if isinstance(value, list):
        return [moved(item) for item in value]
    if not isinstance(value, str) or not os.path.isabs(value):
        return value
    real = os.path.realpath(value)
    if os.path.normcase(real + os.sep).startswith(os.path.normcase(REAL + os.sep)):
        redirected.append(value)
        return COPY + real[len(REAL):]
    return value


def restore_user_site():
    if os.environ.get("PYTHONUSERBASE") != OUR_BASE or not site.ENABLE_USER_SITE or site.USER_BASE != OUR_BASE:
        return
    ours = site.getusersitepackages()
    os.environ["PYTHONUSERBASE"] = THEIR_BASE
    site.USER_BASE = site.USER_SITE = None
    theirs = site.getusersitepackages()
    os.environ["PYTHONUSERBASE"] = site.USER_BASE = OUR_BASE
    site.USER_SITE = ours
    count = len(sys.path)
    if os.path.isdir(theirs):
        site.addsitedir(theirs)
    if ours in sys.path[:count]:
        added, place = sys.path[count:], sys.path.index(ours)
        del sys.path[count:]
        sys.path[place:place] = added


def move_tables(tables):
    for table in tables:
        if isinstance(table, dict):
            table.update({name: moved(value) for name, value in table.items()})


def redirect():
    sys.path[:] = moved(sys.path)
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            move_tables(getattr(module, table, None) for table in ("MAPPING", "NAMESPACES"))
        # A namespace package in the old style is imported by its .pth file.
        elif isinstance(getattr(module, "__dict__", {}).get("__path__"), list):
            module.__path__[:] = moved(module.__path__)
    for finder in sys.meta_path:
        move_tables(getattr(finder, table, None) for table in ("_redirections", "known_source_files"))


def keep_installs_in_copy():
    # The user's site is in the copy. A venv has none, so pip refuses to change one that has the real project.
    is_shared = sys.prefix == sys.base_prefix and not sys.prefix.startswith(COPY)
    arguments = getattr(sys, "argv", [])
    os.environ["PIP_USER"] = "1" if "install" in arguments and (is_shared or redirected) else "0"
    if "uninstall" in arguments and is_shared:
        os.environ["PIP_REQUIRE_VIRTUALENV"] = "1"


def run_hidden_module():
    from importlib.machinery import PathFinder
    from importlib.util import module_from_spec

    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec(__name__, [entry for entry in sys.path if os.path.abspath(entry) != here])
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


restore_user_site()
redirect()
keep_installs_in_copy()
run_hidden_module()
`;

/** Where each version of Python looks below the user base. */
function userSites(): string[] {
  // Python 3.7 to 3.20.
  const minors = Array.from({ length: 14 }, (_, index) => index + 7);
  if (system.isWindows) return minors.map((minor) => `Python3${minor}/site-packages`);
  return ["lib/python/site-packages", ...minors.map((minor) => `lib/python3.${minor}/site-packages`)];
}

/** The module is found by either of two variables, since a check may set PYTHONPATH itself. */
export function pythonEnvironment(
  folder: string,
  { real, copy }: { real: string; copy: string },
  { PYTHONPATH: searchPath, PYTHONUSERBASE: theirBase = "" }: NodeJS.ProcessEnv,
): NodeJS.ProcessEnv {
  const userBase = path.join(folder, "user");
  const onPath = path.join(folder, "path");
  const text = redirectingModule(real, copy, userBase, theirBase);
  const files = userSites().map((site) => path.join(userBase, site, "usercustomize.py"));
  for (const file of [path.join(onPath, "sitecustomize.py"), ...files]) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
  }
  return { PYTHONPATH: [onPath, searchPath].filter(Boolean).join(path.delimiter), PYTHONUSERBASE: userBase };
}
