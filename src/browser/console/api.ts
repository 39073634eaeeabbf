import { entityTag } from "../../shared/control/precondition.ts";
import { refusal } from "../../shared/problems.ts";
import { isRefusal, refusalOf } from "../refusals.ts";
import { currentToken, signOut } from "./session.ts";

interface CallOptions {
  /** A Blob is sent as it is, and anything else as JSON. */
  body?: object;
  /** The version that the dashboard must still be at, or that there must be no such dashboard or table yet. */
  expected?: number | "none";
  token?: string | null;
}

/** A tag for addresses, which keeps each value within its own segment. */
export function path(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

/** Throws a `Refusal` unless the call succeeds. */
export async function request(method: string, address: string, options: CallOptions = {}): Promise<Response> {
  const { body, expected, token = currentToken() } = options;
  const headers = new Headers({ Authorization: `Bearer ${token}` });
  if (expected === "none") headers.set("If-None-Match", "*");
  else if (expected !== undefined) headers.set("If-Match", entityTag(expected));
  const sent = body instanceof Blob ? body : JSON.stringify(body);
  const response = await fetch(address, { method, headers, body: sent, cache: "no-store" }).catch(() => {
    throw refusal(503, "unreachable", "Islet can't be reached. Check your network, and try again.");
  });
  if (response.ok) return response;
  if (response.status === 401 && token === currentToken()) signOut("Your token is no longer accepted. Sign in again.");
  const refused = await refusalOf(response);
  if (refused.code !== "version_changed") throw refused;
  throw refusal(412, "version_changed", "Someone has changed this dashboard meanwhile. Look at it, and try again.");
}

export async function call<Answer = void>(method: string, address: string, options?: CallOptions): Promise<Answer> {
  const response = await request(method, address, options);
  return response.status === 204 ? (undefined as Answer) : response.json();
}

export async function unlessMissing<Answer>(answer: Promise<Answer>): Promise<Answer | undefined> {
  return answer.catch((error: unknown) => (isRefusal(error, 404) ? undefined : Promise.reject(error)));
}
