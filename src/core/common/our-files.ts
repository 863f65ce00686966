export const TASK_FILE = "TASK_STATE.md";
export const EVIDENCE_FOLDER = ".taskstate";

/** Ends the name of the folder that is a file's lock. */
export const LOCK_SUFFIX = ".taskstate-lock";

export const isTaskFileName = (name: string): boolean => /(?:^|[\\/])task_state\.md$|\.task\.md$/i.test(name);

/** Task files and what we write are never code, tracked or not. */
export const isOurs = (file: string): boolean =>
  isTaskFileName(file) ||
  (file.includes(EVIDENCE_FOLDER) && (`/${file}/`.includes(`/${EVIDENCE_FOLDER}/`) || file.includes(LOCK_SUFFIX)));
