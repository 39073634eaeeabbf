import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { memorySink } from "../support/memory-sink.ts";
import { SINK_CASES } from "./sink-cases.ts";
import { startTestWorker, type TestWorker } from "./test-worker.ts";

describe("the memory sink", () => {
  test.each(Object.entries(SINK_CASES))("%s", (_name, check) => check(memorySink()));
});

describe("the R2 sink, in workerd", () => {
  let worker: TestWorker;
  beforeAll(async () => {
    worker = await startTestWorker(new URL("sink-worker.ts", import.meta.url));
  });
  afterAll(() => worker.stop());

  test.each(Object.keys(SINK_CASES))("%s", async (name) => {
    expect(await worker.text(encodeURIComponent(name))).toBe("passed");
  });

  test("a pointer's write that arrives after a later one changes nothing", async () => {
    expect(await worker.text("overtake")).toBe("later,later");
  });

  test("a sweep takes all under its prefix and nothing else", async () => {
    expect(await worker.text("sweep")).toBe("sweep/10/kept");
  });
});
