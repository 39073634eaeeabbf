import { afterAll, beforeAll, expect, test } from "vitest";
import { startTestWorker, type TestWorker } from "../runs/test-worker.ts";

let worker: TestWorker;
beforeAll(async () => {
  worker = await startTestWorker(new URL("flights-worker.ts", import.meta.url));
});
afterAll(() => worker.stop());

test("requests that overlap share one result, and a later one does not", async () => {
  const results = await Promise.all(["a", "b", "c"].map((name) => worker.text(`shared?as=${name}&readers=3`)));
  expect(["aaa", "bbb", "ccc"]).toContain(results.join(""));
  expect(await worker.text("shared?as=d")).toBe("d");
});

test("a failure reaches those who wait, and is not kept", async () => {
  await worker.text("failing?as=failure&readers=2&leave");
  expect(await worker.text("failing?as=b")).toBe("Error: failed");
  expect(await worker.text("failing?as=c")).toBe("c");
});

test("the work goes on for others when its reader leaves", async () => {
  await worker.text("left?as=a&readers=2&leave");
  expect(await worker.text("left?as=b")).toBe("a");
});

test("those who wait take over when the work is dropped", async () => {
  await worker.text("dropped?as=a&readers=2&leave=for-good");
  const results = await Promise.all(["b", "c"].map((name) => worker.text(`dropped?as=${name}`)));
  for (const result of results) expect(["b", "c"]).toContain(result);
});
