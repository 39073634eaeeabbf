import { parsePostgres } from "../../shared/lineage/postgres/parse.ts";

/** Takes a statement's text, and answers with its tree. It has no bindings and no secrets. */
export default {
  async fetch(request: Request): Promise<Response> {
    return Response.json(await parsePostgres(await request.text()));
  },
} satisfies ExportedHandler;
