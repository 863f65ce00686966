import fs from "node:fs";
import path from "node:path";
import { errorCode, isInside, realPath } from "../../files/paths";
import { decodeNames } from "../file-names";
import { onDisk } from "./disk";
import type { Entry, Plan } from "./plan";
import type { Relocation } from "./relocation";

export const targetOf = (link: string): string => decodeNames(fs.readlinkSync(onDisk(link), "buffer"));

/** A link that leads into the copy if the real one leads into the project, and else to where the real one does. */
export function linkEntry(plan: Plan, file: string, text: string, relocation: Relocation): Entry {
  const link = (target: string, suspicion?: string): Entry => ({
    kind: "link",
    origin: `link ${target}`,
    target,
    suspicion,
  });
  const folder = path.dirname(path.join(plan.real, file));
  const leavesRoot = path.join(path.dirname(file), text).split(path.sep)[0] === "..";
  if (!path.isAbsolute(text) && !leavesRoot && isInside(plan.real, path.resolve(folder, text))) return link(text);
  const target = path.resolve(realPath(folder), text);
  const inCopy = relocation.counterpart(target);
  if (inCopy) return link(inCopy);
  return link(target, relocation.isAboveProject(target) ? `${file} links to a folder above the project` : undefined);
}

/** Windows lets anyone make a junction to a folder, but a link to a file only with special rights. */
function makeWindowsLink(link: string, target: string, realLink: string): void {
  const absolute = path.resolve(path.dirname(link), target);
  const stats = fs.statSync(absolute, { throwIfNoEntry: false }) ?? fs.statSync(realLink, { throwIfNoEntry: false });
  if (!stats?.isFile()) return fs.symlinkSync(absolute, link, "junction");
  try {
    fs.symlinkSync(target, link, "file");
  } catch (error) {
    if (errorCode(error) !== "EPERM") throw error;
    if (fs.existsSync(absolute)) fs.copyFileSync(absolute, link, fs.constants.COPYFILE_EXCL);
  }
}

export function makeLink(plan: Plan, file: string, target: string): void {
  const link = `${plan.copy}/${file}`;
  if (process.platform === "win32") makeWindowsLink(link, target, `${plan.real}/${file}`);
  else fs.symlinkSync(onDisk(target), onDisk(link));
}
