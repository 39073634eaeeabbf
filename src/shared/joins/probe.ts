import type { Doubt, JoinPlan, Question } from "../model/join-plan.ts";
import { type Problem, Refusal } from "../problems.ts";
import type { Limits, Source } from "../sources/source.ts";
import { fanOutMessage, openMessage, verifiedMessage } from "./messages.ts";
import type { Obligation } from "./obligation.ts";
import { RepeatCounter, type Repeats } from "./repeats.ts";

async function repeatsFor({ probes }: Question, counter: RepeatCounter): Promise<Repeats | undefined> {
  let repeats: Repeats | undefined;
  for (const probe of probes) {
    repeats = await counter.count(probe);
    if (!repeats.found) return undefined;
  }
  return repeats;
}

function whyFailed(error: unknown): string {
  if (!(error instanceof Refusal)) throw error;
  return error.code === "sql_timeout" ? "the probe ran out of time" : `the probe failed (${error.message})`;
}

/**
 * Tests a dataset's joins on the data, all within `limits`. A probe that fails leaves the obligation open and throws
 * nothing, but the source may then be good only for closing, so this comes last in a transaction.
 */
export async function settleJoins(
  source: Source,
  plan: JoinPlan,
  limits: Limits,
): Promise<{ obligation: Obligation; problems: Problem[] }> {
  const { dataset, constructs } = plan;
  const counter = new RepeatCounter(source, plan.statements, limits);
  const unforeseen = await counter.setReturning(plan.functions).then(
    (names) => names.map((name) => `${name}() returns a set, and belongs in FROM`),
    (error) => [whyFailed(error)],
  );
  const doubts: Doubt[] = [...plan.doubts, ...unforeseen.map((reason) => ({ reason }))];
  const fanOuts = new Map<string, Problem>();
  for (const question of plan.questions) {
    const { measure } = question;
    if (fanOuts.has(measure)) continue;
    try {
      const repeats = await repeatsFor(question, counter);
      if (!repeats) continue;
      const path = `/datasets/${dataset}/measures/${measure}`;
      if (question.unsure) doubts.push({ measure, reason: question.unsure });
      else fanOuts.set(measure, { code: "fan_out", path, message: fanOutMessage(question, repeats) });
    } catch (error) {
      doubts.push({ measure, reason: whyFailed(error) });
    }
  }

  const problems = [...fanOuts.values()];
  const messages = problems.map(({ message }) => message);
  if (doubts.length > 0) messages.push(openMessage(doubts));
  const obligation: Obligation =
    messages.length > 0
      ? { dataset, constructs, status: "open", message: messages.join(" ") }
      : { dataset, constructs, status: "verified", message: verifiedMessage(plan.waived) };
  return { obligation, problems };
}
