import { existsSync } from "node:fs";
import { readFile, rename, writeFile } from "node:fs/promises";
import { PGlite } from "@electric-sql/pglite";

/** `set_config` is how a query would get back to the superuser that PGlite logs in as. */
const CONFINE = `
  create role reader;
  grant select on all tables in schema public to reader;
  revoke execute on function set_config from public;
  revoke all on database postgres from public`;

/** Temporary files are memory here. */
const START_PARAMS = [...PGlite.defaultStartParams, "-c", "temp_file_limit=256MB", "-c", "shared_buffers=32MB"];

/**
 * The sample, generated on first use and kept in `archive`. It runs on a copy in memory, with none of the host's
 * folders mounted, so no statement can change the archive or read a file.
 */
export async function openSample(archive: string): Promise<PGlite> {
  if (existsSync(archive)) {
    return PGlite.create({ loadDataDir: new Blob([await readFile(archive)]), startParams: START_PARAMS });
  }
  const pglite = await PGlite.create({ startParams: START_PARAMS });
  await pglite.exec(await readFile(new URL("sample.sql", import.meta.url), "utf8"));
  await pglite.exec(CONFINE);
  await writeFile(`${archive}.new`, (await pglite.dumpDataDir("none")).stream());
  await rename(`${archive}.new`, archive);
  return pglite;
}

/** Leaves nothing of the last client. Throws if that client broke the instance. */
export async function resetSession(pglite: PGlite): Promise<void> {
  for (const sql of ["rollback", "discard all", "set session authorization reader"]) await pglite.query(sql);
  const { rows } = await pglite.query<{ name: string }>("select session_user as name");
  if (rows[0]?.name !== "reader") throw new Error("The sample's session could not be reset");
}
