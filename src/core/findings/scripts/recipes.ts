export interface Recipe {
  needs: string[];
  lines: { text: string; line: number }[];
}

export interface Recipes {
  /** In the order of the file, so the first is the default. */
  byName: Map<string, Recipe>;
  variables: Map<string, string>;
  ignoresErrors: boolean;
}

/** Reads a Makefile or a justfile, whose rules have the same shape. */
export function recipesIn(text: string): Recipes {
  const byName = new Map<string, Recipe>();
  const variables = new Map<string, string>();
  let open: Recipe[] = [];
  let line = 1;
  for (const written of text.split(/(?<!\\)\n/)) {
    const row = written.replaceAll("\\\n", " ");
    const variable = /^(?:export +)?(\w+)[ \t]*([:?+]?)=(.*)/.exec(row);
    const rule = /^@?([^\s:#][^:#]*):+([^#;]*)(?:;(.*))?/.exec(row);
    if (/^[ \t]+\S/.test(row)) for (const recipe of open) recipe.lines.push({ text: row.trim(), line });
    else if (variable) {
      const [, name = "", sign, value = ""] = variable;
      const earlier = sign === "+" ? (variables.get(name) ?? "") : "";
      variables.set(name, `${earlier} ${value.replace(/#.*/, "")}`.trim());
    } else if (rule) {
      const [, names = "", needs = "", inline] = rule;
      open = (names.match(/\S+/g) ?? []).slice(0, 20).map((name) => {
        const recipe = byName.get(name) ?? { needs: [], lines: [] };
        for (const need of needs.match(/[^\s|&]+/g) ?? []) recipe.needs.push(need);
        if (inline) recipe.lines.push({ text: inline.trim(), line });
        byName.set(name, recipe);
        return recipe;
      });
    }
    line += written.split("\n").length;
  }
  return {
    byName,
    variables,
    ignoresErrors: byName.has(".IGNORE") || /(?:^| )-i\b/.test(variables.get("MAKEFLAGS") ?? ""),
  };
}
