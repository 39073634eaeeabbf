import type { Visit } from "./visit.ts";

/** Work that stops to say which visits it waits for. Tasks run side by side, which is how queries share a pass. */
export type Task<T> = AsyncGenerator<Visit[], T, void>;

export async function* visiting(visits: Visit[]): Task<void> {
  for (let waiting = visits; waiting.length > 0; waiting = waiting.filter((visit) => !visit.done)) yield waiting;
}

export async function* together<T>(tasks: Task<T>[]): Task<T[]> {
  const results = new Array<T>(tasks.length);
  let running = [...tasks.entries()];
  while (running.length > 0) {
    const visits: Visit[] = [];
    const unfinished: typeof running = [];
    for (const [index, task] of running) {
      const step = await task.next();
      if (step.done) results[index] = step.value;
      else {
        visits.push(...step.value);
        unfinished.push([index, task]);
      }
    }
    running = unfinished;
    if (visits.length > 0) yield visits;
  }
  return results;
}
