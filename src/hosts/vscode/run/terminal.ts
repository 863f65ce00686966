import * as vscode from "vscode";

const CTRL_C = "\x03";

const STYLES = { bold: 1, red: 31, green: 32, yellow: 33 };

/** One whole line in a style. */
export const styled = (style: keyof typeof STYLES, text: string): string => `\x1b[${STYLES[style]}m${text}\x1b[0m\n`;

export const withTerminalLineEnds = (text: string): string => text.replaceAll("\n", "\r\n");

/** Mirrors the output of a check or an agent. The process itself belongs to the service, since a shell terminal may give no exit code. */
export class OutputTerminal implements vscode.Disposable {
  private terminal?: vscode.Terminal;
  /** What was written before the terminal opened, which it would drop. */
  private early?: string[];
  private readonly written = new vscode.EventEmitter<string>();

  constructor(
    private readonly onInterrupt: (isClosed?: boolean) => void,
    private readonly name = "Task State",
  ) {}

  /** Clears the terminal, making one if the last was closed. */
  begin(reveal: boolean): void {
    if (this.terminal) this.write("\x1b[2J\x1b[3J\x1b[H");
    else this.terminal = this.create();
    if (reveal) this.show();
  }

  show(): void {
    this.terminal?.show(true);
  }

  write(text: string): void {
    const converted = withTerminalLineEnds(text);
    if (this.early) this.early.push(converted);
    else this.written.fire(converted);
  }

  dispose(): void {
    this.terminal?.dispose();
    this.written.dispose();
  }

  private create(): vscode.Terminal {
    this.early = [];
    const pty: vscode.Pseudoterminal = {
      onDidWrite: this.written.event,
      open: () => {
        this.written.fire(this.early?.join("") ?? "");
        this.early = undefined;
      },
      close: () => {
        this.terminal = undefined;
        this.onInterrupt(true);
      },
      handleInput: (keys) => keys.includes(CTRL_C) && this.onInterrupt(),
    };
    return vscode.window.createTerminal({
      name: this.name,
      pty,
      iconPath: new vscode.ThemeIcon("checklist"),
      isTransient: true,
    });
  }
}
