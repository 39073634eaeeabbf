import type { Author } from "../control/context.ts";
import { listDashboards } from "../db/dashboards.ts";
import { UPLOADS } from "../db/upload-logins.ts";
import type { Draft } from "../draft/answer.ts";
import { bareName, designSpec } from "../draft/design.ts";
import type { Heading } from "../draft/fields.ts";
import { freeName } from "../draft/names.ts";
import { profileTable } from "../draft/profile.ts";
import { specText } from "../draft/spec-text.ts";
import { refusal } from "../problems.ts";
import { findSource } from "../publish/check/spec-source.ts";
import type { Source, SourceTable } from "../sources/source.ts";
import { withSource } from "../sources/with-source.ts";
import { quote, suggest } from "../suggest.ts";
import { tableNameFor } from "../uploads/table-name.ts";
import { listUploads } from "../uploads/uploads.ts";

const LIMITS = { timeoutMs: 60_000 };

/** Writes a first spec for a table, and saves nothing. */
export async function draftSpec(
  author: Author,
  { connection, table: wanted }: { connection: string; table: string },
): Promise<Draft> {
  const found = await findSource(author, connection);
  if ("problem" in found) throw refusal(422, found.problem.code, found.problem.message, "/connection");
  const headings = connection === UPLOADS ? await headingsOf(author, wanted) : new Map();
  const { table, profile } = await withSource(found.probe.open, async (source) => {
    const table = await findTable(source, connection, wanted);
    return { table: table.name, profile: await profileTable(source, table) };
  });
  if (profile.rows === 0) {
    throw refusal(
      422,
      "no_rows",
      `${table} has no rows, so there is nothing to draft from. Load some first.`,
      "/table",
    );
  }
  const today = connection === UPLOADS ? undefined : new Date().toISOString().slice(0, 10);
  const spec = designSpec(profile, {
    connection,
    delivery: found.delivery,
    dialect: found.dialect,
    table,
    headings,
    today,
  });
  const taken = new Set((await listDashboards(author.db, author.workspaceId)).map(({ slug }) => slug));
  return {
    slug: freeName(tableNameFor(bareName(table)).replaceAll("_", "-"), taken, "-"),
    spec: specText(spec, author.origin),
  };
}

async function headingsOf(author: Author, table: string): Promise<Map<string, Heading>> {
  const upload = (await listUploads(author)).find((each) => each.table === bareName(table).toLowerCase());
  return new Map(upload?.columns.map((column) => [column.name, column]));
}

async function findTable(source: Source, connection: string, wanted: string): Promise<SourceTable> {
  const { tables } = await source.tables({ table: wanted }, LIMITS);
  const unquoted = (name: string): string => name.replace(/["`[\]]/g, "");
  const exact = tables.filter(({ name }) => unquoted(name) === unquoted(wanted));
  const matches = exact.length > 0 ? exact : tables;
  if (matches.length === 1) return matches[0];
  if (matches.length > 1) {
    const names = matches.slice(0, 5).map(({ name }) => name);
    throw refusal(
      422,
      "reference",
      `${quote(wanted)} matches ${names.join(", ")}. Name one with its schema.`,
      "/table",
    );
  }
  const known = (await source.tables({}, LIMITS)).tables.map(({ name }) => unquoted(name));
  const cause = `The connection ${quote(connection)} has no table ${quote(wanted)} that it may read.`;
  throw refusal(422, "reference", `${cause} ${suggest(wanted, known)}`.trim(), "/table");
}
