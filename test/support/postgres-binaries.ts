import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const DEBIAN_VERSIONS = "/usr/lib/postgresql";
const PROJECT_CACHE = fileURLToPath(new URL("../../.cache", import.meta.url));
const NOBODY = 65534;

const isRoot = process.getuid?.() === 0;

/** PostgreSQL refuses to run as root, so root runs it as `nobody`. */
export const serverUser: { uid: number; gid: number } | undefined = isRoot ? { uid: NOBODY, gid: NOBODY } : undefined;

/** A lasting place that the server's user can reach: `.cache/`, unless the clone is in a folder closed to it. */
export function cachePath(name: string): string {
  const cache = !serverUser || isOpenToAll(dirname(PROJECT_CACHE)) ? PROJECT_CACHE : join(tmpdir(), "islet-cache");
  mkdirSync(cache, { recursive: true, mode: 0o755 });
  return join(cache, name);
}

/** The folder that holds `initdb` and `postgres`. Installs PostgreSQL if there is none. */
export function postgresBinaries(): string {
  const chosen = process.env.ISLET_POSTGRES_BIN;
  if (chosen) {
    if (!holdsServer(chosen)) throw new Error(`ISLET_POSTGRES_BIN is ${chosen}, which has no initdb and postgres.`);
    return chosen;
  }
  const found = findBinaries() ?? installWithApt() ?? installWithMicromamba();
  if (found) return found;
  throw new Error(
    "PostgreSQL's server (14 or later) is needed, and could be neither found nor installed. Install it with " +
      "`sudo apt-get install postgresql`, `brew install postgresql@17` or " +
      "`micromamba create -p .cache/postgresql -c conda-forge postgresql`. " +
      "If `initdb` is then not on PATH, set ISLET_POSTGRES_BIN to its folder.",
  );
}

function findBinaries(): string | undefined {
  const versions = existsSync(DEBIAN_VERSIONS) ? readdirSync(DEBIAN_VERSIONS) : [];
  return [
    ...(process.env.PATH ?? "").split(delimiter),
    ...versions.sort((a, b) => Number(b) - Number(a)).map((version) => join(DEBIAN_VERSIONS, version, "bin")),
    join(cachePath("postgresql"), "bin"),
  ].find((folder) => holdsServer(folder) && (!serverUser || isOpenToAll(folder)));
}

function installWithApt(): string | undefined {
  if (!isRoot || !succeeds("apt-get", ["update"])) return undefined;
  succeeds("apt-get", ["install", "--yes", "--no-install-recommends", "postgresql"]);
  return findBinaries();
}

function installWithMicromamba(): string | undefined {
  const channel = ["--override-channels", "--channel", "conda-forge"];
  succeeds("micromamba", ["create", "--yes", "--prefix", cachePath("postgresql"), ...channel, "postgresql"]);
  return findBinaries();
}

function succeeds(command: string, args: string[]): boolean {
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  return spawnSync(command, args, { env, stdio: ["ignore", "inherit", "inherit"] }).status === 0;
}

function holdsServer(folder: string): boolean {
  return existsSync(join(folder, "initdb")) && existsSync(join(folder, "postgres"));
}

function isOpenToAll(folder: string): boolean {
  const parent = dirname(folder);
  return (statSync(folder).mode & 0o001) !== 0 && (parent === folder || isOpenToAll(parent));
}
