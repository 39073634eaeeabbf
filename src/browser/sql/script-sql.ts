import type { Edition } from "../edition.ts";
import type { SqlRows } from "../scripting/host.ts";
import { MAX_CELL_LENGTH, MAX_COLUMNS, MAX_ROWS } from "./database.ts";
import { loadDatabase } from "./load.ts";

let session: { edition: Edition; loaded: ReturnType<typeof loadDatabase>; lifetime: AbortController } | undefined;

/** A script can't see that a result was cut, so one that is too large is refused. */
export async function selectRows(edition: Edition, statement: string): Promise<SqlRows> {
  if (session?.edition !== edition) {
    const previous = session;
    const lifetime = new AbortController();
    session = { edition, lifetime, loaded: loadDatabase(edition, lifetime.signal) };
    previous?.lifetime.abort();
  }
  const own = session;
  const { signal } = own.lifetime;
  // An ended worker answers nothing.
  const ended = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  const { database } = await Promise.race([own.loaded, ended]).catch((error) => {
    if (session === own) session = undefined;
    throw error;
  });
  const { columns, rows } = await Promise.race([database.select(statement), ended]);
  const tooLong = rows.some((row) => row.some((cell) => (cell?.length ?? 0) > MAX_CELL_LENGTH));
  if (rows.length > MAX_ROWS || columns.length > MAX_COLUMNS || tooLong) {
    throw new Error(
      `A result may hold ${MAX_ROWS} rows, ${MAX_COLUMNS} columns and ${MAX_CELL_LENGTH} characters in a cell.`,
    );
  }
  return rows.map((row) => Object.fromEntries(columns.map(({ name }, place) => [name, row[place]])));
}
