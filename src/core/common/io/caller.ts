import { AsyncLocalStorage } from "node:async_hooks";
import { system } from "./system";

// One process may serve several callers in turn, so nothing but this file reads its own folder or variables.

export interface Caller {
  folder: string;
  env: NodeJS.ProcessEnv;
}

const current = new AsyncLocalStorage<Caller>();

export const workingFolder = (): string => current.getStore()?.folder ?? process.cwd();

export const environment = (): NodeJS.ProcessEnv => current.getStore()?.env ?? process.env;

/** Does `work`, and all that it starts, in that folder and with those variables. */
export const asCaller = <T>({ folder, env }: Caller, work: () => T): T =>
  current.run({ folder, env: system.usualNames(env) }, work);
