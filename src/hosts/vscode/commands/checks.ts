import * as vscode from "vscode";
import { findTarget, nameMatcher, TaskError, type Edit, type Target, type TaskService } from "../../../core";
import type { Runs } from "../run/runs";
import type { Session } from "../session/session";
import { asLabel, confirm, type Commands } from "../ui";
import { attachCommand } from "./pickers";

const ICONS = { passed: "pass", failed: "error", skipped: "debug-step-over" };

/** Offers to add the options that make a runner name its passing tests, in every criterion with this command. */
async function offerNames(service: TaskService, command: string): Promise<string | undefined> {
  const edited = service.checks.namingEveryTest(command);
  const detail = `This runner names only its failures. With these options it names every test:\n\n${edited ?? ""}`;
  if (!edited || !(await confirm("Change the check, so that its tests can be chosen?", detail, "Change Check")))
    return undefined;
  await service.editing.apply("Check changed", ({ criteria }) =>
    criteria.flatMap(({ check }, index): Edit[] =>
      check?.command === command ? [{ kind: "setCheck", field: "criteria", index, command: edited }] : [],
    ),
  );
  return edited;
}

async function pickTests(service: TaskService, command: string, chosen: string[]): Promise<string[] | undefined> {
  const tests = new Map(service.checks.testsOf(command).map(({ name, status }) => [name, status]));
  if (tests.size === 0 && chosen.length === 0)
    throw new TaskError(
      'The last run of this check named no test. Have its runner write JUnit XML to "$TASKSTATE_JUNIT".',
    );
  const names = [...tests.keys()];
  const typed = chosen
    .filter((pattern) => !tests.has(pattern))
    .map((pattern) => ({
      name: pattern,
      label: asLabel(pattern),
      description: `matches ${names.filter(nameMatcher(pattern)).length}`,
      picked: true,
    }));
  const listed = [...tests]
    .sort(([, a], [, b]) => Number(b === "failed") - Number(a === "failed"))
    .map(([name, status]) => ({
      name,
      label: `$(${ICONS[status]}) ${asLabel(name)}`,
      description: status,
      picked: chosen.includes(name),
    }));
  const picks = await vscode.window.showQuickPick([...typed, ...listed], {
    title: "Choose Tests",
    placeHolder: "Which tests show this criterion? With none, the whole check does",
    canPickMany: true,
    ignoreFocusOut: true,
  });
  return picks?.map(({ name }) => name);
}

export function checkCommands(session: Session, runs: Runs): Commands {
  return {
    async runAll() {
      const { service, snapshot } = await session.current();
      if (snapshot.hasCommands || (await attachCommand(session, service, snapshot)))
        await runs.run(service.checks.commandsFor());
    },

    async runCheck(target: Target) {
      const { service } = await session.current();
      await runs.run(service.checks.commandsFor([findTarget(service.task(), target) + 1]));
    },

    async chooseTests(target: Target) {
      const { service } = await session.current();
      const check = service.task().criteria[findTarget(service.task(), target)]?.check;
      if (!check) return;
      let { command } = check;
      const lastRun = () => service.checks.lastRunOf(command);
      if (!lastRun()) await runs.run([command]);
      const edited = lastRun()?.namesPasses === false ? await offerNames(service, command) : undefined;
      if (edited) {
        command = edited;
        await runs.run([command]);
      }
      const tests = lastRun() && (await pickTests(service, command, check.tests));
      if (!tests || tests.toSorted().join("\n") === check.tests.toSorted().join("\n")) return;
      await service.editing.apply("Tests chosen", (task) => [
        { kind: "setTests", field: "criteria", index: findTarget(task, target), tests },
      ]);
    },

    runCommand: (command: string) => runs.run([command]),

    prove: () => runs.prove(),

    cancelRun: () => runs.cancel(),
  };
}
