import { type Command, InvalidArgumentError } from "commander";
import { SLUG_PATTERN, SLUG_RULE } from "../../shared/spec/slug.ts";
import { Api } from "../client/api.ts";
import type { Client, ClientOptions } from "../client/client.ts";
import { findServer } from "../client/server.ts";
import type { Io, Terminal } from "../client/terminal.ts";

export const DEFAULT_DATA = ".islet";

/** Each example is what follows the command's name. */
type Define = (name: string, description: string, examples: string[]) => Command;

/** What a group of commands is declared with. */
export interface Definer {
  command: Define;
  /** One that calls the API. */
  clientCommand: Define;
  /** One whose first argument is a dashboard's slug. */
  dashboardCommand: Define;
  client(options: ClientOptions): Client;
  io: Io;
  terminal: Terminal;
}

export function definerFor(program: Command, io: Io, terminal: Terminal): Definer {
  const command: Define = (name, description, examples) => {
    const lines = examples.map((example) => `  islet ${name} ${example}`.trimEnd());
    return program
      .command(name)
      .description(description)
      .addHelpText("after", `\nExamples:\n${lines.join("\n")}`);
  };
  const clientCommand: Define = (...words) =>
    command(...words)
      .option("--json", "print the API's answer")
      .option("--data <folder>", "the local server's folder", DEFAULT_DATA);
  return {
    command,
    clientCommand,
    dashboardCommand: (...words) => clientCommand(...words).argument("<slug>", "the dashboard", slug),
    client: ({ data }) => ({ api: new Api(() => findServer(io.env, data), terminal), terminal, io }),
    io,
    terminal,
  };
}

function slug(text: string): string {
  if (!SLUG_PATTERN.test(text)) throw new InvalidArgumentError(SLUG_RULE);
  return text;
}

export function port(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Use a number up to 65535.");
  return Number(text);
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError("Use a whole number.");
  return Number(text);
}

export function withFileOptions(command: Command): Command {
  return command
    .option("--table <name>", "what SQL will call it (default: the file's name)")
    .option("--sheet <name>", "a workbook's sheet, or the key of a JSON object's array")
    .option("--header-row <number>", "the row that names the columns; 0 for none")
    .option("--columns <range>", "such as D:F: the columns that hold the table")
    .option("--totals <keep|drop>", "for rows that may be totals or data")
    .option("--locale <tag>", "such as de-DE: settles the decimal mark and the order of day and month")
    .option("--encoding <label>", "such as windows-1252");
}

export function withPublishOptions(command: Command): Command {
  return command
    .option("--dry-run", "check the spec against its source, and change nothing")
    .option("--wait", "wait until readers see it, and fail if they don't");
}
