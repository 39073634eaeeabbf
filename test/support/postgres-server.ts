import { execFile, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { chown, mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { postgresBinaries, serverUser } from "./postgres-binaries.ts";

export interface PostgresServer {
  /** The superuser's URL, with its password. */
  url: string;
  stop(): Promise<void>;
}

export interface PostgresOptions {
  /** Keeps the data here between runs. Without it the data is deleted on `stop`. */
  directory?: string;
  settings?: Record<string, string>;
}

const SETTINGS = {
  listen_addresses: "127.0.0.1",
  unix_socket_directories: "",
  fsync: "off",
  synchronous_commit: "off",
  full_page_writes: "off",
  lc_messages: "C",
};

/** A UTF-8 server of one's own, on a free loopback port. */
export async function startPostgres(options: PostgresOptions = {}): Promise<PostgresServer> {
  const binaries = postgresBinaries();
  const home = options.directory ?? (await mkdtemp(join(tmpdir(), "islet-postgres-")));
  if (!existsSync(join(home, "data", "PG_VERSION"))) await initialise(binaries, home);

  const port = await freePort();
  const settings = Object.entries({ ...SETTINGS, ...options.settings, port });
  const server = spawn(
    join(binaries, "postgres"),
    ["-D", "data", ...settings.flatMap(([name, value]) => ["-c", `${name}=${value}`])],
    { ...serverUser, cwd: home, stdio: ["ignore", "ignore", "pipe"] },
  );
  const exited = once(server, "exit");
  // Throwaway data needs no checkpoint, so it gets the immediate shutdown.
  const shutDown = (): boolean => server.kill(options.directory ? "SIGINT" : "SIGQUIT");
  process.once("exit", shutDown);

  async function stop(): Promise<void> {
    process.off("exit", shutDown);
    shutDown();
    await exited;
    if (!options.directory) await rm(home, { recursive: true, force: true });
  }

  await new Promise<void>((resolve, reject) => {
    let log = "";
    server.stderr.on("data", function watch(text: Buffer) {
      log += text;
      if (!log.includes("ready to accept connections")) return;
      server.stderr.off("data", watch).resume();
      resolve();
    });
    exited.then(() => reject(new Error(`PostgreSQL did not start:\n${log}`)), reject);
  });
  const password = await readFile(join(home, "password"), "utf8");
  return { url: `postgres://postgres:${password}@127.0.0.1:${port}/postgres`, stop };
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

async function initialise(binaries: string, home: string): Promise<void> {
  await mkdir(home, { recursive: true, mode: 0o700 });
  await writeFile(join(home, "password"), randomBytes(16).toString("hex"));
  if (serverUser) {
    for (const path of [home, join(home, "password")]) await chown(path, serverUser.uid, serverUser.gid);
  }
  const access = ["--username=postgres", "--pwfile=password", "--auth=scram-sha-256"];
  await promisify(execFile)(
    join(binaries, "initdb"),
    ["--pgdata=data", "--encoding=UTF8", "--locale=C", "--no-sync", ...access],
    { ...serverUser, cwd: home },
  );
}
