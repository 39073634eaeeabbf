import type { SpecFile } from "../../shared/problem-lines.ts";
import type { Problem, Refusal } from "../../shared/problems.ts";
import { exchange, type Incoming, type Outgoing } from "./exchange.ts";
import { Failure } from "./failure.ts";
import type { Server } from "./server.ts";
import type { Terminal } from "./terminal.ts";

export interface RefusalAnswer {
  title: string;
  status: number;
  code: string;
  problems: Problem[];
}

/** A problem+json answer. With `file`, its problems are shown under that spec's own lines. */
export class ApiRefusal extends Error {
  constructor(
    readonly answer: RefusalAnswer,
    readonly file?: SpecFile,
  ) {
    super(answer.title);
  }
}

/** Refuses as the server would, without sending it anything. */
export function refusedHere({ message: title, status, code, problems }: Refusal, file?: SpecFile): ApiRefusal {
  return new ApiRefusal({ title, status, code, problems }, file);
}

/** The request or its answer was lost, so asking again may help. */
export class NoAnswer extends Failure {}

function noAnswer({ origin, isLocal }: Server, error: unknown): NoAnswer {
  const { code, message } = error as NodeJS.ErrnoException;
  const remedy = isLocal ? 'Start it with "islet serve".' : "Check ISLET_URL, and that the server is running.";
  return new NoAnswer(`No server answers at ${origin} (${typeof code === "string" ? code : message}). ${remedy}`);
}

function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const value = JSON.parse(text);
    return typeof value === "object" && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

interface Body extends Pick<Outgoing, "content" | "onSent"> {
  type: string;
  headers?: Record<string, string>;
  /** What to show while it is under way. */
  doing?(): string;
}

function fileBody(file: Blob): Body {
  let sent = 0;
  const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(1);
  return {
    type: file.type,
    content: file,
    onSent: (bytes) => {
      sent += bytes;
    },
    doing: () =>
      sent < file.size ? `Sent ${megabytes(sent)} of ${megabytes(file.size)} MB` : "Reading the file into a table",
  };
}

interface Reply extends Incoming {
  origin: string;
  ok: boolean;
}

function failureOf({ origin, status, text }: Reply, file?: SpecFile): Error {
  const answer = parseObject(text);
  if (typeof answer?.title === "string" && Array.isArray(answer.problems)) {
    return new ApiRefusal(answer as unknown as RefusalAnswer, file);
  }
  const message = `${origin} answered with HTTP ${status}, and not as Islet does. Check the address.`;
  return status >= 500 ? new NoAnswer(message) : new Failure(message);
}

/** The authors' API, under /v1. */
export class Api {
  private server?: Server;

  constructor(
    private readonly findServer: () => Promise<Server>,
    private readonly terminal?: Terminal,
  ) {}

  get<Answer>(path: string): Promise<Answer> {
    return this.call("GET", path);
  }

  async getText(path: string, type: RegExp): Promise<string> {
    const reply = await this.request("GET", path);
    if (reply.ok && type.test(reply.type)) return reply.text;
    throw failureOf(reply);
  }

  async delete(path: string): Promise<void> {
    const reply = await this.request("DELETE", path);
    if (reply.status !== 204) throw failureOf(reply);
  }

  send<Answer>(method: string, path: string, body: object): Promise<Answer> {
    return this.call(method, path, { type: "application/json", content: JSON.stringify(body) });
  }

  sendSpec<Answer>(path: string, file: SpecFile, headers?: Record<string, string>): Promise<Answer> {
    const type = /\.json$/i.test(file.path) ? "application/json" : "application/yaml";
    return this.call(
      "PUT",
      path,
      { type, content: file.text, headers, doing: () => `Checking ${file.path} against its source` },
      file,
    );
  }

  sendFile<Answer>(path: string, file: Blob, headers?: Record<string, string>): Promise<Answer> {
    return this.call("PUT", path, { ...fileBody(file), headers });
  }

  private async call<Answer>(method: string, path: string, body?: Body, file?: SpecFile): Promise<Answer> {
    const reply = await this.request(method, path, body);
    const answer = reply.ok && parseObject(reply.text);
    if (answer) return answer as Answer;
    throw failureOf(reply, file);
  }

  private async request(method: string, path: string, body?: Body): Promise<Reply> {
    this.server ??= await this.findServer();
    const { server } = this;
    const headers = {
      Authorization: `Bearer ${server.token}`,
      "User-Agent": "islet",
      ...(body && { "Content-Type": body.type, ...body.headers }),
    };
    try {
      const sending = exchange(`${server.origin}/v1${path}`, { ...body, method, headers });
      const answer = await (this.terminal?.during(sending, body?.doing ?? (() => "Waiting for the server")) ?? sending);
      return { ...answer, origin: server.origin, ok: answer.status < 300 };
    } catch (error) {
      throw noAnswer(server, error);
    }
  }
}
