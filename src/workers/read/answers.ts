import { sha256 } from "hono/utils/crypto";
import { answer } from "../../shared/engine/answer.ts";
import type { PageAnswer, PageQuery, Result } from "../../shared/engine/query.ts";
import { answerKey } from "../../shared/storage/answer-key.ts";
import { firstViewDocument } from "../../shared/storage/documents.ts";
import { FORMAT } from "../../shared/storage/format.ts";
import type { LandedSnapshot, Pointer } from "../../shared/storage/pointer.ts";
import type { Answer, AnswerSource } from "./isolate.ts";
import { dataOf, type Visit, viewOf } from "./visit.ts";

interface Question {
  snapshot: LandedSnapshot;
  /** Normalised. */
  query: PageQuery;
  /** Whether the refresh may have stored the answer. Other queries would only waste a read on looking. */
  firstView?: boolean;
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
  const { snapshot } = question;
  const tag = (await sha256(key)) as string;
  const edgeKey = `answers/${FORMAT}/${tag}`;
  const cached = await visit.edge.get(edgeKey);
  if (cached) return { answer: { body: cached, tag }, source: "edge" };

  const stored = question.firstView ? await storedResults(visit, snapshot, keyOf(visit, question)) : undefined;
  const found = stored ?? (await computeResults(visit, question));
  const results = gaveUp(visit.pointer) ? withoutUpdating(found, question.query) : found;
  const whole: PageAnswer = { snapshot: snapshot.id, refreshed_at: snapshot.refreshedAt, results };
  const body = new TextEncoder().encode(JSON.stringify({ ...whole, version: visit.pointer.version }));
  await visit.edge.put(edgeKey, body);
  return { answer: { body, tag }, source: stored ? "stored" : "engine" };
}

async function storedResults(visit: Visit, snapshot: LandedSnapshot, key: string): Promise<Result[] | undefined> {
  const stored = await firstViewDocument(visit.bucket, visit.pointer.dashboard, snapshot.id).find();
  return stored?.value.key === key ? stored.value.results : undefined;
}

async function computeResults(visit: Visit, { snapshot, query }: Question): Promise<Result[]> {
  const [view, data] = await Promise.all([viewOf(visit), dataOf(visit, snapshot)]);
  return answer(view, data, visit.grant, query, visit.isolate.scans);
}
