import fs from "node:fs";
import { folder } from "./project.mjs";

/** Shell lines by which an agent leaves a child and a daemon, notes the three ids in `$HERE/pids`, and hangs. */
export const HANG = `trap '' TERM; sleep 600 & one=$!; setsid sleep 600 & echo $$ $one $! > "$HERE/pids.new"; mv "$HERE/pids.new" "$HERE/pids"; echo thinking; wait`;

/** An agent that runs one shell script in each of its turns, and the last from then on. It lives outside the project. */
export function scriptedAgent(...turns) {
  const home = folder(Object.fromEntries(turns.map((script, index) => [`turn-${index + 1}.sh`, script])));
  home.write({
    "agent.sh": `HERE=\${0%/*}
echo >> "$HERE/turns"
turn=$(($(wc -l < "$HERE/turns")))
cat > "$HERE/prompt-$turn"
. "$HERE/turn-$((turn > ${turns.length} ? ${turns.length} : turn)).sh"
`,
  });
  return {
    home,
    command: `sh ${home.shellPath("agent.sh")}`,
    prompt: (turn) => home.read(`prompt-${turn}`),
    turns: () => (home.exists("turns") ? fs.statSync(home.path("turns")).size : 0),
    pids: () => (home.exists("pids") ? home.read("pids").trim().split(" ").map(Number) : []),
  };
}
