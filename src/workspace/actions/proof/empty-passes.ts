import { provesNothing } from "../../../judge/snapshot";
import type { Edit } from "../../../task/edit";
import { identityOf } from "../../../task/model";
import type { TaskFile } from "../../files/task-file";
import type { Snapshots } from "../../snapshots";

/** A pass ticks its box before the extra runs are made. This clears the box if they show that the pass proves nothing. */
export async function untickEmptyPasses(file: TaskFile, snapshots: Snapshots): Promise<void> {
  const snapshot = await snapshots.take(file.require());
  if (snapshot.ended) return;
  const keys = new Set(snapshot.criteria.filter(provesNothing).map(({ key }) => key));
  await file.edit(({ task }): Edit[] => {
    if (identityOf(task) !== identityOf(snapshot.task)) return [];
    const indexes = task.criteria.flatMap(({ key, checked }, index) => (checked && keys.has(key) ? index : []));
    return indexes.length > 0 ? [{ kind: "tick", field: "criteria", indexes, checked: false }] : [];
  });
}
