import { once } from "node:events";
import { createServer } from "node:net";
import { Failure } from "../client/failure.ts";

export const LOOPBACK = "127.0.0.1";

/** Refuses a port that can't be had, before the slow part of starting and in plainer words than workerd's. */
export async function checkPort(port: number): Promise<void> {
  const probe = createServer().listen(port, LOOPBACK);
  await once(probe, "listening").catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === "EADDRINUSE" ? "is in use" : `can't be opened (${error.code})`;
    throw new Failure(`Port ${port} ${cause}. Pass another with --port.`);
  });
  await once(probe.close(), "close");
}
