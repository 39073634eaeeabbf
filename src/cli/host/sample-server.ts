import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { LOOPBACK } from "./port.ts";
import { WireClient } from "./sample/client.ts";
import { SampleDatabase } from "./sample/database.ts";

export interface SampleServer {
  url: string;
  stop(): Promise<void>;
}

/** The connection `self`: generated data behind PostgreSQL's protocol, so that it is read like any warehouse. */
export async function startSampleServer(dataDir: string): Promise<SampleServer> {
  const database = new SampleDatabase(join(dataDir, "sample.tar"));
  const password = randomBytes(24).toString("hex");
  const socketsByKey = new Map<string, Socket>();

  async function serve(socket: Socket): Promise<void> {
    const key = randomBytes(8);
    socketsByKey.set(key.toString("hex"), socket);
    socket.on("close", () => socketsByKey.delete(key.toString("hex")));
    const client = new WireClient(socket);
    try {
      const keyToCancel = await client.greet();
      if (keyToCancel) {
        socketsByKey.get(keyToCancel.toString("hex"))?.destroy();
      } else {
        await client.logIn(password, key);
        await database.serve(client);
      }
      socket.end();
    } catch (error) {
      const { message, cause } = error as Error;
      client.fail(cause instanceof Error ? cause.message : message);
    }
  }

  const server = createServer({ noDelay: true }, serve).listen(0, LOOPBACK);
  await once(server, "listening");
  return {
    url: `postgres://reader:${password}@${LOOPBACK}:${(server.address() as AddressInfo).port}/sample`,
    async stop() {
      server.close();
      for (const socket of socketsByKey.values()) socket.destroy();
      await database.stop();
    },
  };
}
