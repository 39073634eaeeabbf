import { r2Sink } from "../../src/shared/storage/r2-sink.ts";
import { SINK_CASES } from "./sink-cases.ts";

export default {
  async fetch(request: Request, env: { BUCKET: R2Bucket }) {
    const check = SINK_CASES[decodeURIComponent(new URL(request.url).pathname.slice(1))];
    return new Response(await check?.(r2Sink(env.BUCKET, `${crypto.randomUUID()}/`)).then(() => "passed", String));
  },
};
