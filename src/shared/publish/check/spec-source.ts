import type { SourceFacts } from "../../compile/compile.ts";
import type { Delivery } from "../../compile/delivery.ts";
import type { Author } from "../../control/context.ts";
import { findConnection, listConnections, SELF } from "../../db/connections.ts";
import { sourceOpener } from "../../db/source-opener.ts";
import { UPLOADS } from "../../db/upload-logins.ts";
import { CONNECTION_PATH } from "../../model/spec-paths.ts";
import type { Problem } from "../../problems.ts";
import type { Dialect } from "../../sources/dialect.ts";
import type { Spec } from "../../spec/schema.ts";
import { Probe } from "./probe.ts";

/** The connection that a spec names. */
export interface SpecSource {
  connectionId: string;
  delivery: Delivery;
  dialect: Dialect;
  probe: Probe;
}

export async function findSource(author: Author, nameOrId: string): Promise<SpecSource | { problem: Problem }> {
  const connection =
    nameOrId === SELF
      ? { id: SELF, delivery: "sample" as const }
      : await findConnection(author.db, author.workspaceId, nameOrId);
  if (!connection) return { problem: await unknownConnection(author, nameOrId) };
  const { dialect, open } = await sourceOpener(author.env, connection.id);
  return { connectionId: connection.id, delivery: connection.delivery, dialect, probe: new Probe(author.env, open) };
}

export async function describeStatements(
  { delivery, dialect, probe }: SpecSource,
  spec: Spec,
): Promise<Required<SourceFacts>> {
  const facts: Required<SourceFacts> = { columns: {}, statements: {}, delivery, dialect };
  for (const [key, { sql }] of Object.entries(spec.datasets)) {
    const described = await probe.describe(key, sql);
    facts.columns[key] = described?.columns;
    facts.statements[key] = described?.statement;
  }
  return facts;
}

async function unknownConnection({ db, workspaceId }: Author, name: string): Promise<Problem> {
  if (name === UPLOADS) {
    const message = 'Nothing has been uploaded yet. Add a table with "islet upload FILE" or PUT /v1/uploads/TABLE.';
    return { code: "reference", path: CONNECTION_PATH, message };
  }
  const names = [SELF, ...(await listConnections(db, workspaceId)).map((connection) => connection.name)];
  const message = `There is no connection "${name}". Use one of ${names.join(", ")}, or add one with "islet connect" or POST /v1/connections.`;
  return { code: "reference", path: CONNECTION_PATH, message };
}
