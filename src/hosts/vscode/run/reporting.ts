import * as vscode from "vscode";
import { visible } from "../../../core/approval/wording";
import { EXTRA_RUN_LABELS, extraRunLine } from "../../../core/proof/wording";
import type { ProofOptions, TaskService } from "../../../core/service";
import { runColour, runLine } from "../../../core/verdict/wording";
import { asNotification } from "../ui";
import type { Activity, Output } from "./series";
import { styled } from "./terminal";

interface Listener {
  write(output: Output): void;
  advance(activity: Activity): void;
  log(line: string): void;
}

/** Turns what the service reports of a series into output, and into what is running now. */
export function reportingTo(listener: Listener, service: TaskService): ProofOptions {
  let command: string | undefined;
  const write = (text: string): void => listener.write({ text, command });
  return {
    onStart: (label, queue) => {
      command = queue[0];
      write(styled("bold", `$ ${label}`));
      listener.advance({ running: queue, extraRun: null });
    },
    onOutput: write,
    onRun: (run) => {
      write(`\n${styled(runColour(run), runLine(run))}\n`);
      listener.log(`${run.command}: ${runLine(run)}`);
    },
    onExtraStart: (purpose, started) => {
      command = started;
      write(styled("bold", `${EXTRA_RUN_LABELS[purpose]}: ${service.mask(visible(started))}`));
      listener.advance({ running: [started], extraRun: purpose });
    },
    onExtraRun: (run) => write(`${extraRunLine(run)}\n\n`),
    onWarning: (message) => void vscode.window.showWarningMessage(asNotification(message)),
  };
}
