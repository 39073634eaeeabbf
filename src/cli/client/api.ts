import type { Problem } from "../../shared/problems.ts";
import { Failure } from "./failure.ts";
import type { Server } from "./server.ts";

export interface RefusalAnswer {
  title: string;
  status: number;
  code: string;
  problems: Problem[];
}

export interface SpecFile {
  path: string;
  text: string;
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

/** The request or its answer was lost, so asking again may help. */
export class NoAnswer extends Failure {}

function noAnswer({ origin, isLocal }: Server, error: unknown): NoAnswer {
  const cause = (error as { cause?: NodeJS.ErrnoException }).cause;
  const remedy = isLocal ? 'Start it with "islet serve".' : "Check ISLET_URL, and that the server is running.";
  return new NoAnswer(
    `No server answers at ${origin} (${cause?.code ?? cause?.message ?? "no reason given"}). ${remedy}`,
  );
}

function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const value = JSON.parse(text);
    return typeof value === "object" && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

/** The authors' API, under /v1. */
export class Api {
  private server?: Server;

  constructor(private readonly findServer: () => Promise<Server>) {}

  get<Answer>(path: string): Promise<Answer> {
    return this.call("GET", path);
  }

  send<Answer>(method: string, path: string, body: object): Promise<Answer> {
    return this.call(method, path, { type: "application/json", text: JSON.stringify(body) });
  }

  sendSpec<Answer>(path: string, file: SpecFile): Promise<Answer> {
    const type = /\.json$/i.test(file.path) ? "application/json" : "application/yaml";
    return this.call("PUT", path, { type, text: file.text }, file);
  }

  private async call<Answer>(
    method: string,
    path: string,
    body?: { type: string; text: string },
    file?: SpecFile,
  ): Promise<Answer> {
    this.server ??= await this.findServer();
    const { server } = this;
    const headers = { Authorization: `Bearer ${server.token}`, ...(body && { "Content-Type": body.type }) };
    // A redirect would take a connection's password to wherever it points.
    const request: RequestInit = { method, headers, body: body?.text, redirect: "manual" };
    const { ok, status, text } = await fetch(`${server.origin}/v1${path}`, request)
      .then(async (response) => ({ ok: response.ok, status: response.status, text: await response.text() }))
      .catch((error: unknown) => Promise.reject(noAnswer(server, error)));

    const answer = parseObject(text);
    if (answer && ok) return answer as Answer;
    if (typeof answer?.title === "string" && Array.isArray(answer.problems)) {
      throw new ApiRefusal(answer as unknown as RefusalAnswer, file);
    }
    const message = `${server.origin} answered with HTTP ${status}, and not as Islet does. Check the address.`;
    throw status >= 500 ? new NoAnswer(message) : new Failure(message);
  }
}
