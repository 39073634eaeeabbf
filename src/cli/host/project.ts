import { join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

/** A path inside Islet's own package, wherever the command was started. */
export function projectPath(...parts: string[]): string {
  return join(ROOT, ...parts);
}
