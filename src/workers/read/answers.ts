import { sha256 } from "hono/utils/crypto";
import type { LandedSnapshot, Pointer } from "../../shared/access/pointer.ts";
import { answer } from "../../shared/engine/answer.ts";
import type { PageAnswer, PageQuery, Result } from "../../shared/model/query.ts";
import { answerKey } from "../../shared/storage/answer-key.ts";
import type { StoredAnswer } from "../../shared/storage/documents.ts";
import { FORMAT } from "../../shared/storage/format.ts";
import type { Answer, AnswerSource } from "./isolate.ts";
import { ahead, dataOf, viewOf } from "./stored.ts";
import type { Visit } from "./visit.ts";

interface Question {
  snapshot: LandedSnapshot;
  /** Normalised. */
  query: PageQuery;
  /** What the refresh worked out ahead, which may be the answer. */
  stored?: StoredAnswer;
}

interface Found {
  answer: Answer;
  source: AnswerSource;
}

const NOT_LOADED = "This data could not be loaded. It will appear once the dashboard's author has fixed that.";

function keyOf({ pointer, grant }: Visit, { snapshot, query }: Question): string {
  return answerKey(snapshot.id, pointer.revision, grant, query);
}

/** The run that was to bring the tables which the live snapshot lacks has ended without them. */
function gaveUp({ partial, stale }: Pointer): boolean {
  return partial && stale;
}

function withoutUpdating(results: Result[], { queries }: PageQuery): Result[] {
  return results.map(({ updating, ...result }, index) => {
    const { measures = [] } = queries[index];
    return updating ? { ...result, unavailable: measures.map((measure) => ({ measure, reason: NOT_LOADED })) } : result;
  });
}

/** The answer from the nearest place that has it, and else from the engine. */
export async function findAnswer(visit: Visit, question: Question): Promise<Found> {
  const { answers, flights } = visit.isolate;
  const key = keyOf(visit, question) + (gaveUp(visit.pointer) ? " gave up" : "");
  const known = answers.get(key);
  if (known) return { answer: known, source: "memory" };
  const { value, merged } = await flights.share(key, visit.context, async () => {
    const found = await findOutsideIsolate(visit, question, key);
    answers.set(key, found.answer);
    return found;
  });
  return merged ? { answer: value.answer, source: "merged" } : value;
}

async function findOutsideIsolate(visit: Visit, question: Question, key: string): Promise<Found> {
  const { snapshot, query, stored } = question;
  const tag = (await sha256(key)) as string;
  if (stored?.key === keyOf(visit, question)) {
    return { answer: { body: bodyOf(visit, question, stored.results), tag }, source: "stored" };
  }

  const { reads, isolate } = visit;
  const loan = isolate.snapshots.lend();
  const needs = ahead(visit, Promise.all([viewOf(visit), dataOf(visit, snapshot, { cache: loan })]));
  const edgeKey = `answers/${FORMAT}/${tag}`;
  const cached = reads.missedOpening || isolate.resident.has(snapshot.id) ? undefined : await visit.edge.get(edgeKey);
  if (cached) return { answer: { body: cached, tag }, source: "edge" };

  const [view, data] = await needs;
  const body = bodyOf(visit, question, await answer(view, data, visit.grant, query, isolate.scans));
  // Not after a failure, which may leave loads running that other requests share.
  loan.end();
  if (reads.r2.requests + reads.edge.requests === 0) isolate.resident.set(snapshot.id, true);
  else {
    isolate.resident.delete(snapshot.id);
    await visit.edge.put(edgeKey, body);
  }
  return { answer: { body, tag }, source: "engine" };
}

function bodyOf({ pointer }: Visit, { snapshot, query }: Question, found: Result[]): Uint8Array {
  const results = gaveUp(pointer) ? withoutUpdating(found, query) : found;
  const whole: PageAnswer = { snapshot: snapshot.id, refreshed_at: snapshot.refreshedAt, results };
  return new TextEncoder().encode(JSON.stringify({ ...whole, version: pointer.version }));
}
