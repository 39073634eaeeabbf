import { z } from "zod";
import { listConnections, SELF } from "../../../shared/db/connections.ts";
import { connectionSchema } from "../../../shared/operations/connections.ts";
import { validate } from "../../../shared/publish/check/validate.ts";
import type { TableList } from "../../../shared/sources/source.ts";
import { tableFilterSchema } from "../connections.ts";
import { validateRequestSchema } from "../validate.ts";
import { compact, Failed, tool } from "./tool.ts";

/** Past this many, an answer would crowd out the assistant's other work. */
const MAX_COLUMNS = 500;

function describeTables({ tables, truncated }: TableList): object {
  const more = truncated ? "There may be more tables. Narrow the list with `search`." : null;
  if (tables.length > 1 && tables.flatMap(({ columns }) => columns).length > MAX_COLUMNS) {
    return compact({ tables: tables.map(({ name }) => name), more, next: "Give `table` to see its columns." });
  }
  const described = tables.map(({ name, columns }) => [
    name,
    columns.map((column) => `${column.name} ${column.typeName}${column.type ? "" : " (cast it)"}`).join(", "),
  ]);
  return { tables: Object.fromEntries(described), ...compact({ more }) };
}

export const sourceTools = [
  tool({
    name: "list_connections",
    title: "List connections",
    description: "The databases that a spec may read. `type` is the SQL dialect; `uploads` and `self` are PostgreSQL.",
    effect: "reads",
    input: {},
    async call({ author }) {
      const own = await listConnections(author.db, author.workspaceId);
      const sample = { name: SELF, type: "postgres", note: "Made-up sample data" };
      return { connections: [...own.map(({ name, type, delivery }) => ({ name, type, delivery })), sample] };
    },
  }),
  tool({
    name: "introspect_schema",
    title: "List tables and columns",
    description: "The tables that a connection may read, with their columns and types.",
    effect: "reads",
    input: { connection: validateRequestSchema.shape.connection, ...tableFilterSchema.shape },
    async call({ author }, { connection, ...filter }) {
      const found = await connectionSchema(author, connection, filter);
      if (found.tables.length > 0 || !filter.table) return describeTables(found);
      return new Failed({ error: "No table has that name. Give `search`, or neither, to list them." });
    },
  }),
  tool({
    name: "validate_sql",
    title: "Try a statement",
    description:
      "Runs one read-only statement on the source, for 30 s at most. Gives its columns, its row count, " +
      "its first rows, and what a publish would warn of.",
    effect: "reads",
    input: { ...validateRequestSchema.shape, rows: z.int().min(0).max(100).default(5).describe("How many to show") },
    async call({ author }, { rows: shown, ...statement }) {
      const { columns, row_count, rows, advisories } = await validate(author, statement);
      const described = columns.map(({ name, type }) => `${name} ${type}`).join(", ");
      return compact({ columns: described, row_count, rows: rows.slice(0, shown), advisories });
    },
  }),
];
