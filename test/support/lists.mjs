// One small list in each tool's format. All three say the same, so that one set of tests covers a format.
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

const task = (id, title, status, more) => ({
  id,
  title,
  description: title,
  details: "",
  status,
  dependencies: [],
  priority: "medium",
  subtasks: [],
  ...more,
});

export const TASKS = [
  task(1, "The cord is in", "done"),
  task(2, "The lamp is on", "pending", {
    description: "It shines",
    testStrategy: "It does not flicker",
    dependencies: [1],
  }),
];

/** `ticked` is what a tick of the second item replaces, and with what. */
export const LISTS = {
  Ralph: {
    file: "scripts/ralph/prd.json",
    ticked: ['"passes": false', '"passes": true'],
    text: json({
      project: "Lamp",
      branchName: "ralph/lamp",
      description: "Light the room",
      userStories: [
        { id: "US-001", title: "The cord is in", acceptanceCriteria: [], priority: 1, passes: true, notes: "" },
        {
          id: "US-002",
          title: "The lamp is on",
          description: "It shines",
          acceptanceCriteria: ["It does not flicker"],
          priority: 2,
          passes: false,
          notes: "",
        },
      ],
    }),
  },
  "Feature list": {
    file: "feature_list.json",
    ticked: ['"passes": false', '"passes": true'],
    text: json([
      { category: "functional", description: "The cord is in", steps: [], passes: true },
      {
        category: "functional",
        description: "The lamp is on",
        steps: ["It shines", "It does not flicker"],
        passes: false,
      },
    ]),
  },
  "Task Master": {
    file: ".taskmaster/tasks/tasks.json",
    ticked: ['"status": "pending"', '"status": "done"'],
    text: json({ master: { tasks: TASKS, metadata: { description: "Tasks for master context" } } }),
  },
};
