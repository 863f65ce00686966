export interface Dependent {
  file: string;
  id: string | null;
  title: string;
  dependsOn: string[];
  /** Finished, or its verdict is `done`. */
  settled: boolean;
}

/** For each task, what it still waits on and what is wrong with its `depends_on`. */
export function resolveWaiting(tasks: Dependent[]): { waitsOn: string[]; problems: string[] }[] {
  const byName = new Map<string, Dependent>();
  for (const name of ["title", "id"] as const)
    for (const task of tasks) byName.set((task[name] ?? "").toLowerCase(), task);
  const find = (name: string): Dependent | undefined => byName.get(name.toLowerCase());

  const cycleThrough = (start: Dependent): string[] | undefined => {
    const paths = new Map<Dependent, string[]>([[start, [start.id ?? start.title]]]);
    for (const [task, path] of paths) {
      for (const name of task.dependsOn) {
        const next = find(name);
        if (next === start) return [...path, name];
        if (next && !paths.has(next)) paths.set(next, [...path, name]);
      }
    }
    return undefined;
  };

  return tasks.map((task) => {
    const cycle = cycleThrough(task);
    const unknown = task.dependsOn
      .filter((name) => !find(name))
      .map((name) => `It depends on "${name}", and no task has that id.`);
    return {
      waitsOn: task.dependsOn.filter((name) => !find(name)?.settled),
      problems: [...(cycle ? [`Its dependencies form a cycle: ${cycle.join(" → ")}.`] : []), ...unknown],
    };
  });
}
