import fs from "node:fs";
import path from "node:path";
import type { TypedInPanel } from "../../../../webview/protocol";
import { messageOf, writePrivate, type LineComment, type Snapshot } from "../../../core";
import type { EditorWindow } from "./window";

interface Kept {
  panel?: TypedInPanel;
  /** By the name of the input box. */
  boxes?: Record<string, string | undefined>;
  /** By task. */
  comments?: Record<string, LineComment[] | undefined>;
}

/** Tasks take turns in one file, and worktrees share one. */
const keyOf = ({ file, folder, task }: Snapshot): string => [file, folder, task.id?.text].join("\n");

/** What was typed into one input box. */
export interface TypedInBox {
  readonly text: string | undefined;
  keep(text: string | undefined): void;
}

/**
 * What a person has typed in this workspace and not saved yet. It has a file of its own, since the editor writes its
 * storage for extensions and panels only now and then, and a reload would lose the last words.
 */
export class Typed {
  private readonly file: string;
  private kept?: Kept;

  constructor(
    folder: string,
    private readonly log: EditorWindow["log"],
  ) {
    this.file = path.join(folder, "typed.json");
  }

  get inPanel(): TypedInPanel {
    return this.read().panel ?? {};
  }

  keepInPanel(panel: TypedInPanel): void {
    this.write({ panel });
  }

  commentsOn(snapshot: Snapshot): LineComment[] {
    return this.read().comments?.[keyOf(snapshot)] ?? [];
  }

  keepComments(snapshot: Snapshot, comments: LineComment[]): void {
    this.write({
      comments: { ...this.read().comments, [keyOf(snapshot)]: comments.length > 0 ? comments : undefined },
    });
  }

  box(...names: string[]): TypedInBox {
    const name = names.join("\n");
    const boxes = (): Kept["boxes"] => this.read().boxes;
    return {
      get text() {
        return boxes()?.[name];
      },
      keep: (text) => this.write({ boxes: { ...boxes(), [name]: text } }),
    };
  }

  private read(): Kept {
    try {
      this.kept ??= fs.existsSync(this.file) ? (JSON.parse(fs.readFileSync(this.file, "utf8")) as Kept) : {};
    } catch (error) {
      this.log.warn(`Could not read what was typed earlier: ${messageOf(error)}`);
    }
    return (this.kept ??= {});
  }

  private write(change: Kept): void {
    this.kept = { ...this.read(), ...change };
    try {
      writePrivate(this.file, JSON.stringify(this.kept));
    } catch (error) {
      // Typing has to go on, even on a full disk.
      this.log.warn(`What is being typed will not outlast this window: ${messageOf(error)}`);
    }
  }
}
