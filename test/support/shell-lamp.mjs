import { LAMP as NODE_LAMP, TASK } from "./project.mjs";

/** The lamp project with its check in sh, which starts faster than Node. */
export const LAMP = {
  "lamp.txt": "on",
  "check.sh": 'read -r lamp < lamp.txt\necho "lamp is $lamp"\ntest "$lamp" = on\n',
  [TASK]: NODE_LAMP[TASK].replace("node check.js", "sh check.sh"),
};
