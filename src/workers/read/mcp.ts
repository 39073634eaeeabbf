import { problemResponse } from "../../shared/http/errors.ts";
import type { AskAsReader } from "../../shared/operations/query.ts";
import type { Isolate } from "./isolate.ts";
import { queryResponse } from "./query.ts";
import type { LinkRequest } from "./visit.ts";

/** The api Worker can't bind to this one, so each MCP call hands it the way back. */
export interface McpService {
  mcp(request: Request, askAsReader: AskAsReader): Promise<Response>;
}

export function askAsReader(isolate: Isolate, request: LinkRequest, http: Request): AskAsReader {
  return (link, query) => queryResponse(isolate, { ...request, link }, http, query).catch(problemResponse);
}
