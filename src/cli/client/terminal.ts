interface Output {
  write(text: string): unknown;
  isTTY?: boolean;
}

/** The parts of `process` that commands use. */
export interface Io {
  env: Record<string, string | undefined>;
  stdin: NodeJS.ReadableStream & { isTTY?: boolean };
  stdout: Output;
  stderr: Output;
}

const CONTROLS = /(?![\t\n])[\p{Cc}\p{Bidi_Control}]/gu;
const CLEAR_LINE = "\r\x1b[K";
const LOG_INTERVAL_MS = 5000;

/** A server's or a spec's text must not move the cursor or reorder a line. The escapes are also valid in JSON. */
function inert(text: string): string {
  return text.replace(CONTROLS, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function asText(lines: string[]): string {
  return lines.map((line) => `${inert(line.replaceAll("\n", " "))}\n`).join("");
}

/** Results go to standard output; progress and problems to standard error. */
export class Terminal {
  json = false;
  private progressShown = false;
  private loggedAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly io: Io) {}

  /** A command's result: once, as JSON or in words. */
  answer(answer: unknown, lines: string[]): void {
    this.write(this.io.stdout, this.json ? `${inert(JSON.stringify(answer, null, 2))}\n` : asText(lines));
  }

  /** Words that come before the result, which `--json` leaves out. */
  say(lines: string[]): void {
    if (!this.json) this.write(this.io.stdout, asText(lines));
  }

  tell(lines: string[]): void {
    this.write(this.io.stderr, asText(lines));
  }

  /** One line that is rewritten on a terminal. A log gets a line now and then. */
  progress(text: string): void {
    if (this.io.stderr.isTTY) {
      this.io.stderr.write(CLEAR_LINE + inert(text));
      this.progressShown = true;
    } else if (Date.now() - this.loggedAt >= LOG_INTERVAL_MS) {
      this.loggedAt = Date.now();
      this.tell([text]);
    }
  }

  private write(output: Output, text: string): void {
    if (this.progressShown) this.io.stderr.write(CLEAR_LINE);
    this.progressShown = false;
    output.write(text);
  }
}
