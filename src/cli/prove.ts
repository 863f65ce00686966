import type { Command } from "commander";
import { proofLines } from "../present/proof";
import { EXIT, serviceFor } from "./options";
import { write } from "./output";
import { onTerminal } from "./run-checks";
import { afterRunLines } from "./result-text";

/** Exits by the proof alone, whether or not the task requires it. */
export async function prove({ timeout }: { timeout: number }, command: Command): Promise<void> {
  const service = await serviceFor(command);
  await onTerminal(service, timeout, (options) => service.proving.proveAll(options));
  const snapshot = await service.snapshot({ ofPresentCode: true });
  write(afterRunLines(snapshot).join("\n"));
  const results = [...snapshot.criteria.filter(({ check }) => check), ...snapshot.verification];
  const isSettled = results.every(({ proof, isProven }) =>
    snapshot.effectiveContract.requiresProof ? isProven : proofLines(proof).every(({ holds }) => holds),
  );
  if (results.some(({ proof }) => !proof)) process.exitCode = EXIT.work_open;
  else process.exitCode = isSettled ? 0 : EXIT.needs_person;
}
