import { refusal } from "../../../shared/problems.ts";
import type { ListedUpload, Uploaded } from "../../../shared/uploads/answers.ts";
import { MAX_UPLOAD_BYTES, tooLarge } from "../../../shared/uploads/limit.ts";
import { TYPE_OF_EXTENSION } from "../../../shared/uploads/read/format.ts";
import { requireTableName } from "../../../shared/uploads/table-name.ts";
import { counted } from "../../../shared/words.ts";
import { call, path } from "../api.ts";
import type { Values } from "../parts/forms.tsx";

export interface Sent extends Uploaded {
  replaced: boolean;
}

export const ENDINGS = [...TYPE_OF_EXTENSION.keys()].map((extension) => `.${extension}`);

/** Typed by its name's ending, since browsers on Windows call a CSV file an Excel workbook. */
export function bodyOf(file: File): Blob {
  const type = TYPE_OF_EXTENSION.get(file.name.split(".").at(-1)?.toLowerCase() ?? "");
  if (!type) throw new Error(`${file.name} can't be read. Save it as one of ${ENDINGS.join(", ")}.`);
  if (file.size > MAX_UPLOAD_BYTES) throw tooLarge();
  return file.slice(0, file.size, type);
}

/** `replace` names the one table that the author has agreed to lose. */
export async function sendFile(file: File, { table, replace, ...options }: Values): Promise<Sent> {
  requireTableName(table);
  const { uploads } = await call<{ uploads: ListedUpload[] }>("GET", "/v1/uploads");
  const taken = uploads.find((upload) => upload.table === table);
  if (taken && replace !== table) {
    const message = `There is already a table "${table}", with ${counted(taken.rows, "row")}.`;
    throw refusal(409, "exists", `${message} Choose another name, or replace it.`);
  }
  const address = `${path`/v1/uploads/${table}`}?${new URLSearchParams(options)}`;
  const expected = replace === table ? undefined : "none";
  return { ...(await call<Uploaded>("PUT", address, { body: bodyOf(file), expected })), replaced: taken !== undefined };
}
