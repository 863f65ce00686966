import { homeOfRun, logPath, patchPath } from "../history/evidence-paths";
import { disputeText, openDisputes } from "../opinion/disputes";
import { codeSpan } from "../task/commands";
import type { Detail } from "./fit";
import { section } from "./layout";
import type { PromptSource } from "./options";

/** The test of a second opinion, and how to add it. */
export function disputesSection({ snapshot, texts, evidenceHome }: PromptSource, detail: Detail): string[] {
  const lines = openDisputes(snapshot)
    .slice(-2)
    .flatMap((opinion) => {
      const { dispute } = opinion;
      const home = homeOfRun(opinion, evidenceHome);
      const files = dispute.files.map(([file]) => file).join(", ");
      return [
        texts.line(disputeText(dispute), detail.textBytes),
        texts.exact(dispute.text, detail.messageBytes / 2).replace(/^/gm, "    "),
        `It goes into ${texts.line(files, detail.textBytes)}, as ${codeSpan(patchPath(dispute.run, home))} shows. \`git apply\` takes that patch. The log is ${logPath(dispute.run, home)}.`,
      ];
    });
  return section("A second opinion", lines);
}
