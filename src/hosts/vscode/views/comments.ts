import path from "node:path";
import * as vscode from "vscode";
import type { PanelState } from "../../../../webview/protocol";
import {
  commentOn,
  commentState,
  placed,
  realPath,
  relativePath,
  sentence,
  TaskError,
  textOf,
  type LineComment,
} from "../../../core";
import type { Session, Subscription } from "../session/session";
import type { Commands } from "../ui";

/** The editor hands this back to the commands of a comment's menus. Its body is a string, so it stays plain text. */
interface Remark extends vscode.Comment {
  of: LineComment;
  thread: vscode.CommentThread;
}

const idOf = ({ file, line, code, text }: LineComment): string => JSON.stringify([file, line, code, text]);

/** Comments on the diff, as the editor's own threads: the drafts, and in a review those that were sent. */
export class Comments implements vscode.Disposable {
  private readonly controller = vscode.comments.createCommentController("taskState", "Task State");
  private readonly threads = new Map<string, vscode.CommentThread>();
  private readonly listener: Subscription;
  private commentable = "";

  constructor(private readonly session: Session) {
    this.controller.options = { prompt: "Comment on these lines", placeHolder: "What should the agent change here?" };
    this.listener = session.onDidChange((state) => this.draw(state));
  }

  commands(): Commands {
    const { session } = this;
    const replace = (old: LineComment, ...comments: LineComment[]): void =>
      session.keepComments(session.state.comments.flatMap((each) => (idOf(each) === idOf(old) ? comments : each)));
    return {
      addComment: async ({ thread, text }: vscode.CommentReply) => {
        const file = this.fileOf(thread.uri);
        if (!file || !thread.range) throw new TaskError("This file is not among the task's changes.");
        const { start, end } = thread.range;
        const content = (await vscode.workspace.openTextDocument(thread.uri)).getText();
        const comment = commentOn(file, content, start.line + 1, end.line + 1, text.trim());
        session.keepComments([...session.state.comments, comment]);
        thread.dispose();
      },
      editComment(remark: Remark) {
        remark.thread.comments = [Object.assign(remark, { mode: vscode.CommentMode.Editing })];
      },
      saveComment({ of, body, thread }: Remark) {
        const text = (typeof body === "string" ? body : body.value).trim();
        thread.comments = thread.comments.map((each) => Object.assign(each, { mode: vscode.CommentMode.Preview }));
        replace(of, ...(text ? [{ ...of, text }] : []));
      },
      deleteComment: ({ of }: Remark) => replace(of),
    };
  }

  dispose(): void {
    this.listener.dispose();
    this.controller.dispose();
  }

  /** The path of a changed file from the repository's root. */
  private fileOf({ scheme, fsPath }: vscode.Uri): string | undefined {
    const { repository, changes = [] } = this.session.state.snapshot ?? {};
    if (scheme !== "file" || !repository) return undefined;
    const name = relativePath(realPath(repository.root), realPath(fsPath));
    return changes.find(({ file }) => file === name)?.file;
  }

  private draw({ snapshot, screen, comments }: PanelState): void {
    const root = snapshot?.ended ? undefined : snapshot?.repository?.root;
    const isInReview = screen?.name === "review";
    this.offerLines(isInReview ? (snapshot?.changes.map(({ file }) => file).join("\n") ?? "") : "");
    const sent = isInReview ? (snapshot?.sentBack?.comments ?? []) : [];
    const wanted = new Map<string, { comment: LineComment; label?: string }>(
      [
        ...comments.map((comment) => ({ comment, label: undefined })),
        ...sent.map((comment) => ({ comment, label: `Sent back. ${sentence(commentState(comment))}` })),
      ].flatMap((each) => (root ? [[`${root} ${each.label ?? ""} ${idOf(each.comment)}`, each] as const] : [])),
    );
    for (const [key, thread] of this.threads) {
      if (wanted.has(key)) continue;
      thread.dispose();
      this.threads.delete(key);
    }
    for (const [key, { comment, label }] of wanted)
      if (root && !this.threads.has(key)) this.threads.set(key, this.threadFor(root, comment, label));
  }

  /** The editor asks for the lines again only when it is given a new provider. */
  private offerLines(files: string): void {
    if (files === this.commentable) return;
    this.commentable = files;
    this.controller.commentingRangeProvider = {
      provideCommentingRanges: ({ uri, lineCount }) =>
        files && this.fileOf(uri) ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [],
    };
  }

  /** A draft has no `label`. */
  private threadFor(root: string, comment: LineComment, label: string | undefined): vscode.CommentThread {
    const file = path.join(root, comment.file);
    const { line } = label ? comment : placed(comment, textOf(file) ?? "");
    const range = new vscode.Range(line - 1, 0, line + comment.code.split("\n").length - 2, 0);
    const thread = this.controller.createCommentThread(vscode.Uri.file(file), range, []);
    const remark: Remark = {
      of: comment,
      thread,
      body: comment.text,
      author: { name: "You" },
      mode: vscode.CommentMode.Preview,
      contextValue: label ? "sent" : "draft",
    };
    return Object.assign(thread, {
      comments: [remark],
      canReply: false,
      label: label ?? "Goes to the agent with Send Back",
      collapsibleState: vscode.CommentThreadCollapsibleState.Expanded,
    });
  }
}
