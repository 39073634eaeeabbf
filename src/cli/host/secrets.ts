import { existsSync } from "node:fs";
import { readFile, rename, writeFile } from "node:fs/promises";

/** The secret kept in `file`, which is made on first use and readable by its owner alone. */
export async function keepSecret(file: string, generate: () => string): Promise<string> {
  const kept = existsSync(file) ? (await readFile(file, "utf8")).trim() : "";
  if (kept) return kept;
  const secret = generate();
  await writeFile(`${file}.new`, secret, { mode: 0o600, flush: true });
  await rename(`${file}.new`, file);
  return secret;
}
