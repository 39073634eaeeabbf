import { deletePrefix } from "../../src/shared/storage/r2-files.ts";
import { r2Sink } from "../../src/shared/storage/r2-sink.ts";
import { SINK_CASES } from "./sink-cases.ts";

/** Sweeps more keys than one listing holds, and gives those that are left. */
async function sweep(bucket: R2Bucket) {
  const keys = ["sweep/10/kept", ...Array.from({ length: 1001 }, (_, index) => `sweep/1/${index}`)];
  for (const key of keys) await bucket.put(key, "");
  await deletePrefix(bucket, "sweep/1/");
  return (await bucket.list({ prefix: "sweep/" })).objects.map(({ key }) => key).join();
}

export default {
  async fetch(request: Request, env: { BUCKET: R2Bucket }) {
    const name = decodeURIComponent(new URL(request.url).pathname.slice(1));
    if (name === "sweep") return new Response(await sweep(env.BUCKET));
    const sink = r2Sink(env.BUCKET, `${crypto.randomUUID()}/`);
    return new Response(await SINK_CASES[name]?.(sink).then(() => "passed", String));
  },
};
