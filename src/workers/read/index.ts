import { type Context, Hono } from "hono";
import { drainUnreadBody } from "../../shared/http/body.ts";
import { problemResponse } from "../../shared/http/errors.ts";
import { REQUEST_ID_HEADER, requestLog } from "../../shared/http/request-log.ts";
import { logContext } from "../../shared/log/log.ts";
import { readerStatus } from "../../shared/page/reader-status.ts";
import { refusal } from "../../shared/problems.ts";
import { Isolate } from "./isolate.ts";
import { limitReaders } from "./limit-readers.ts";
import { askAsReader, type McpService } from "./mcp.ts";
import { pageResponse } from "./page.ts";
import { queryResponse } from "./query.ts";
import { queryText } from "./query-json.ts";
import { readerHeaders } from "./reader-headers.ts";
import { refusalAsPage } from "./refusal-page.ts";
import { csvResponse, rowsResponse } from "./rows.ts";
import type { LeaseService } from "./stored.ts";
import { type LinkRequest, startVisit } from "./visit.ts";

interface ReadEnv {
  Bindings: { SNAPSHOTS: R2Bucket; API: Fetcher & McpService & LeaseService; ASSETS: Fetcher; READER_WORK: RateLimit };
}

function linkRequest(c: Context<ReadEnv>): LinkRequest {
  const link = c.req.param("link") ?? "";
  return { link, url: c.req.url, bucket: c.env.SNAPSHOTS, leases: c.env.API, context: c.executionCtx };
}

function forwarded(c: Context<ReadEnv>): Request {
  const request = new Request(c.req.raw);
  request.headers.set(REQUEST_ID_HEADER, String(logContext().request_id));
  return request;
}

function createApp(isolate: Isolate): Hono<ReadEnv> {
  const limit = limitReaders();
  return new Hono<ReadEnv>({ strict: false })
    .use(requestLog({ idOf: () => crypto.randomUUID() }))
    .use("/d/*", readerHeaders, refusalAsPage, drainUnreadBody, limit)
    .get("/d/:link", (c) => pageResponse(isolate, linkRequest(c)))
    .get("/d/:link/status", async (c) => {
      const { pointer } = await startVisit(isolate, linkRequest(c), { readsData: false });
      return Response.json(readerStatus(pointer));
    })
    .on(["GET", "POST"], "/d/:link/query", async (c) =>
      queryResponse(isolate, linkRequest(c), c.req.raw, await queryText(c)),
    )
    .post("/d/:link/rows", async (c) => rowsResponse(isolate, linkRequest(c), await queryText(c)))
    .on(["GET", "POST"], "/d/:link/rows.csv", async (c) =>
      csvResponse(isolate, linkRequest(c), c.req.raw, await queryText(c)),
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
    .use("/openapi.json", limit)
    .use("/schema/*", limit)
    .post("/mcp", (c) => c.env.API.mcp(forwarded(c), askAsReader(isolate, linkRequest(c), c.req.raw)))
    .all("*", (c) => c.env.API.fetch(forwarded(c)))
    .onError((error) => problemResponse(error));
}

export default createApp(new Isolate());
