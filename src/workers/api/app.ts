import { OpenAPIHono } from "@hono/zod-openapi";
import { drainUnreadBody } from "../../shared/http/body.ts";
import { problemResponse } from "../../shared/http/errors.ts";
import { refusal } from "../../shared/problems.ts";
import { specJsonSchema } from "../../shared/spec/json-schema.ts";
import { authenticate } from "./authenticate.ts";
import { connectionRoutes } from "./connections.ts";
import { dashboardRoutes } from "./dashboards.ts";
import { describeApi } from "./description.ts";
import { draftRoutes } from "./drafts.ts";
import type { ApiEnv } from "./env.ts";
import { failureResponse } from "./failure.ts";
import { limitAuthor, limitSignIns, logRequest } from "./guards.ts";
import { homePage } from "./home.ts";
import { mcpRoutes } from "./mcp/route.ts";
import { previewRoutes } from "./previews.ts";
import { tokenRoutes } from "./tokens.ts";
import { uploadRoutes } from "./uploads.ts";
import { validateRoutes } from "./validate.ts";
import { workspaceRoutes } from "./workspaces.ts";

export const app = new OpenAPIHono<ApiEnv>();

app.use(logRequest);
app.get("/", homePage);
app.get("/healthz", (c) => c.json({ status: "ok" }));
app.get("/schema/v1.json", (c) => c.json(specJsonSchema()));
app.get("/openapi.json", (c) => c.json(describeApi(app, new URL(c.req.url).origin)));

app.on("ALL", ["/v1/*", "/mcp"], drainUnreadBody, limitSignIns(), authenticate, limitAuthor);
app.route("/mcp", mcpRoutes);
app.route("/v1/connections", connectionRoutes);
app.route("/v1/dashboards", dashboardRoutes);
app.route("/v1/drafts", draftRoutes);
app.route("/v1/previews", previewRoutes);
app.route("/v1/uploads", uploadRoutes);
app.route("/v1/tokens", tokenRoutes);
app.route("/v1/validate", validateRoutes);
app.route("/v1/workspaces", workspaceRoutes);

app.notFound((c) => {
  const message = `There is no ${c.req.method} ${c.req.path}. The routes are listed at /openapi.json.`;
  return problemResponse(refusal(404, "not_found", message));
});

app.onError((error, c) => failureResponse(error, c.executionCtx));
