import { LAMP as NODE_LAMP, TASK } from "./project.mjs";

/** The lamp project with its check in sh, which starts faster than Node. */
export const LAMP = {
  "lamp.txt": "on",
  "check.sh": 'read -r lamp < lamp.txt\necho "lamp is $lamp"\ntest "$lamp" = on\n',
  [TASK]: NODE_LAMP[TASK].replace("node check.js", "sh check.sh"),
};

export const IS_ON = "grep -x on lamp.txt";

/** The same with no script at all. */
export const BARE_LAMP = { "lamp.txt": "on", [TASK]: NODE_LAMP[TASK].replace("node check.js", IS_ON) };
