// The task lists of other tools. The hook before every edit loads this file, so it imports nothing.

export interface ListFormat {
  name: string;
  /** Where projects keep it. Checks run in the folder that such a path starts from. */
  places: string[];
  /** The keys that hold the list. "" is a file that is nothing but the list. */
  listKeys: string[];
  /** An item's keys that say what it asks for, beyond its title. */
  detailKeys: string[];
  /** The key of an item's own items. */
  childKey?: string;
  /** A file may hold several lists by name. Another file, relative to this one, says which is in use. */
  tags?: { usual: string; file: string; key: string };
  /** Whether the tool leaves an item's unknown keys alone, so that a check can be kept there. */
  keepsOtherKeys: boolean;
  /** The first item of an empty list. Any other takes the keys of its neighbour. */
  blank: Record<string, string | number | boolean | never[]>;
}

/** The first row that fits a file wins. Keys are compared without letter case or punctuation. */
export const LIST_FORMATS: ListFormat[] = [
  {
    name: "Ralph",
    places: ["scripts/ralph/prd.json", "ralph/prd.json", ".ralph/prd.json", "prd.json"],
    listKeys: ["userStories", "stories"],
    detailKeys: ["description", "acceptanceCriteria", "acceptance", "steps"],
    keepsOtherKeys: true,
    blank: { id: "US-000", title: "", description: "", acceptanceCriteria: [], priority: 0, passes: false, notes: "" },
  },
  {
    name: "Feature list",
    places: ["docs/feature_list.json", "feature_list.json"],
    listKeys: ["features", ""],
    detailKeys: ["description", "steps", "acceptanceCriteria", "acceptance"],
    keepsOtherKeys: true,
    blank: { category: "functional", description: "", steps: [], passes: false },
  },
  {
    name: "Task Master",
    places: [".taskmaster/tasks/tasks.json", "tasks/tasks.json"],
    listKeys: ["tasks"],
    // Not `details`, which is where Task Master logs an agent's progress.
    detailKeys: ["description", "acceptanceCriteria", "testStrategy"],
    childKey: "subtasks",
    tags: { usual: "master", file: "../state.json", key: "currentTag" },
    // Its commands that ask a model write a task anew from the keys that it knows.
    keepsOtherKeys: false,
    blank: { id: 0, title: "", description: "", details: "", status: "pending", dependencies: [], subtasks: [] },
  },
];

/** What all of them call these, the most usual name first. */
export const ITEM_KEYS = {
  text: ["title", "name", "feature", "description"],
  done: ["passes", "status", "done", "completed"],
  after: ["dependencies", "dependsOn"],
  priority: ["priority"],
  /** How to test it, in words or as commands. They are shown, and a command among them is offered as its check. */
  howToTest: ["validation", "verification", "verify", "testCommand"],
};

export const FILE_KEYS = { id: ["branchName"], title: ["project", "projectName", "projectTitle"] };
