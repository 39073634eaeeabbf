import { type Context, Hono } from "hono";
import { drainUnreadBody, readBody } from "../../shared/http/body.ts";
import { problemResponse } from "../../shared/http/errors.ts";
import { refusal } from "../../shared/problems.ts";
import { readerStatus } from "../../shared/storage/reader-status.ts";
import { Isolate } from "./isolate.ts";
import { pageResponse } from "./page.ts";
import { queryResponse } from "./query.ts";
import { readerHeaders } from "./reader-headers.ts";
import { csvResponse, rowsResponse } from "./rows.ts";
import { type LinkRequest, startVisit } from "./visit.ts";

const MAX_QUERY_BYTES = 512 * 1024;

interface ReadEnv {
  Bindings: { SNAPSHOTS: R2Bucket; API: Fetcher; ASSETS: Fetcher };
}

function linkRequest(c: Context<ReadEnv>): LinkRequest {
  return { link: c.req.param("link") ?? "", url: c.req.url, bucket: c.env.SNAPSHOTS, context: c.executionCtx };
}

async function bodyOf(c: Context): Promise<string> {
  return new TextDecoder().decode(await readBody(c.req.raw, MAX_QUERY_BYTES));
}

function createApp(isolate: Isolate): Hono<ReadEnv> {
  return new Hono<ReadEnv>({ strict: false })
    .use("/d/*", readerHeaders)
    .get("/d/:link", (c) => pageResponse(isolate, linkRequest(c)))
    .get("/d/:link/status", async (c) => {
      const { pointer } = await startVisit(isolate, linkRequest(c));
      return Response.json(readerStatus(pointer));
    })
    .get("/d/:link/query", (c) => queryResponse(isolate, linkRequest(c), c.req.raw, c.req.query("q")))
    .post("/d/:link/query", drainUnreadBody, async (c) =>
      queryResponse(isolate, linkRequest(c), c.req.raw, await bodyOf(c)),
    )
    .post("/d/:link/rows", drainUnreadBody, async (c) => rowsResponse(isolate, linkRequest(c), await bodyOf(c)))
    .get("/d/:link/rows.csv", (c) => csvResponse(isolate, linkRequest(c), c.req.raw, c.req.query("q")))
    .post("/d/:link/rows.csv", drainUnreadBody, async (c) =>
      csvResponse(isolate, linkRequest(c), c.req.raw, await bodyOf(c)),
    )
    .all("/d/*", () => {
      throw refusal(
        404,
        "not_found",
        "A link answers GET, GET /status, GET or POST /query and /rows.csv, and POST /rows.",
      );
    })
    .use("/assets/*", readerHeaders)
    .all("/assets/*", async (c) => {
      const asset = await c.env.ASSETS.fetch(c.req.raw);
      // A fetched response's headers can't be changed.
      return new Response(asset.body, asset);
    })
    .all("*", (c) => c.env.API.fetch(c.req.raw))
    .onError((error) => problemResponse(error));
}

export default createApp(new Isolate());
