import { capitalised } from "../../../shared/words.ts";
import { call } from "../api.ts";

/** What the form needs of a field's JSON Schema. */
export interface FieldSchema {
  type?: string;
  description?: string;
  pattern?: string;
  /** `password` for a secret. */
  format?: string;
  enum?: string[];
  default?: string | number;
  example?: string;
}

export interface ConnectionKind {
  title: string;
  properties: Record<string, FieldSchema>;
  required?: string[];
}

export interface ConnectionSchema {
  properties: Record<string, FieldSchema>;
  oneOf: ConnectionKind[];
}

interface Operation {
  requestBody: { content: Record<string, { schema: ConnectionSchema }> };
}

/** The schema that the server validates with, so a new type or setting needs no change here. */
export async function loadConnectionSchema(): Promise<ConnectionSchema> {
  const { paths } = await call<{ paths: Record<string, { post: Operation }> }>("GET", "/openapi.json");
  return paths["/v1/connections"].post.requestBody.content["application/json"].schema;
}

const VENDORS: Record<string, string> = { postgres: "PostgreSQL", bigquery: "BigQuery", sqlserver: "SQL Server" };

export function vendorOf(type: string): string {
  return VENDORS[type] ?? capitalised(type);
}

/** A key file or a certificate. */
export function isFileText({ type, pattern }: FieldSchema): boolean {
  return type === undefined || type === "object" || pattern?.includes("BEGIN") === true;
}
