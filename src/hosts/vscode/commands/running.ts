import { TaskError } from "../../../core/common/errors";
import { findTarget, type Target } from "../../../core/task/item-keys";
import { awaitsProof, staleAndFailed } from "../../../core/verdict/snapshot";
import type { Runs } from "../run/runs";
import type { Session } from "../session";
import { attachCommand, pickCriterion } from "./pickers";
import type { Commands } from "./register";

export function runCommands(session: Session, runs: Runs): Commands {
  return {
    async runAll() {
      const { service, snapshot } = await session.current();
      if (snapshot.hasCommands || (await attachCommand(session, service, snapshot)))
        await runs.run(service.checks.commandsFor());
    },

    async runStale() {
      await session.codeChanged();
      const { snapshot } = await session.current();
      const commands = staleAndFailed(snapshot);
      if (commands.length === 0 && !awaitsProof(snapshot)) throw new TaskError("No result is stale or failed.");
      await runs.run(commands);
    },

    async runCheck(given?: Target) {
      const { service, snapshot } = await session.current();
      const target = given ?? (await pickCriterion(snapshot, "Run Check", ({ check }) => check));
      if (target) await runs.run(service.checks.commandsFor([findTarget(service.task(), target) + 1]));
    },

    runCommand: (command: string) => runs.run([command]),

    prove: () => runs.prove(),

    cancelRun: () => runs.cancel(),
  };
}
