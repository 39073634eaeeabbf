import { Refusal, type RefusalStatus } from "../shared/problems.ts";

/** What a failed response says. A proxy's may have no body to tell it. */
export async function refusalOf(response: Response): Promise<Refusal> {
  const { code = "unknown", title, problems } = (await response.json().catch(() => null)) ?? {};
  const message = title ?? `Islet answered with status ${response.status}. Try again.`;
  return new Refusal(response.status as RefusalStatus, code, message, problems);
}

export function isRefusal(error: unknown, ...statuses: number[]): error is Refusal {
  return error instanceof Refusal && statuses.includes(error.status);
}
