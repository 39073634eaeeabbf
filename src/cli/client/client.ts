import type { Api } from "./api.ts";
import type { Io, Terminal } from "./terminal.ts";

/** What a command works with. */
export interface Client {
  api: Api;
  terminal: Terminal;
  io: Io;
}

export interface ClientOptions {
  data: string;
}
