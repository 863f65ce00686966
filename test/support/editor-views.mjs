// Readers for the editor's own views: the Testing view, CodeLens and the status bar.

export const PROGRESS = '[id="task-state.task-state.taskState.progress"]';
export const CANCEL_ELSEWHERE = '[id="task-state.task-state.taskState.cancelRun"]';

export const showTesting = (editor) => editor.activityIcon("Testing").click();

export const testRow = (editor, text) => editor.page.locator(".test-explorer .monaco-list-row", { hasText: text });

/** Each row's icon, such as "passed", "failed outdated", "queued", "running" or "unset". */
export function testStates(editor) {
  return editor.page.locator(".test-explorer .monaco-list-row").evaluateAll((rows) =>
    rows
      .sort((one, other) => one.dataset.index - other.dataset.index)
      .map((row) => {
        const { className } = row.querySelector(".computed-state");
        const state = /codicon-testing-(\w+)-icon/.exec(className)?.[1] ?? "running";
        return className.includes("retired") ? `${state} outdated` : state;
      }),
  );
}

/** The count above the list, such as "3/8". */
export const testCount = async (editor) => /\d+\/\d+/.exec(await editor.text(".test-explorer .result-summary"))?.[0];

/** The icon of the state above each check in the open task file, such as "loading" or "watch". */
export function lensIcons(editor) {
  return editor.page.locator(".codelens-decoration").evaluateAll((lenses) =>
    lenses
      // One that is out of sight stays in the page: hidden, with no size or far above the top.
      .filter((lens) => lens.checkVisibility({ visibilityProperty: true }) && lens.getBoundingClientRect().bottom > 0)
      .sort((one, other) => one.getBoundingClientRect().top - other.getBoundingClientRect().top)
      .map((lens) => /codicon-([\w-]+)/.exec(lens.querySelector(".codicon")?.className)?.[1]),
  );
}
