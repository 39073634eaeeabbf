import { createHash } from "node:crypto";
import { once } from "node:events";
import { realpath, rm } from "node:fs/promises";
import { connect, createServer, type Server } from "node:net";
import { Failure } from "../client/failure.ts";

/**
 * Keeps other servers out of a data folder, and returns the release. The lock is a listening socket named after
 * the folder, so it ends with its process however that ends.
 */
export async function lockFolder(folder: string): Promise<() => Promise<void>> {
  const digest = createHash("sha256").update(await realpath(folder));
  const address = socketAddress(`islet-${digest.digest("hex").slice(0, 32)}`);
  let server = await listen(address);
  // A socket that is a file outlives a killed owner.
  if (!server && address.startsWith("/") && !(await answers(address))) {
    await rm(address, { force: true });
    server = await listen(address);
  }
  if (!server) {
    throw new Failure(`Another islet serve is using ${folder}. Stop it, or pass another --data.`);
  }
  const held = server;
  return async () => void (await once(held.close(), "close"));
}

function socketAddress(name: string): string {
  return process.platform === "linux" ? `\0${name}` : `/tmp/${name}.sock`;
}

async function listen(address: string): Promise<Server | undefined> {
  const server = createServer((socket) => socket.destroy()).listen(address);
  try {
    await once(server, "listening");
    return server;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") return undefined;
    throw error;
  }
}

async function answers(address: string): Promise<boolean> {
  const socket = connect(address);
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
