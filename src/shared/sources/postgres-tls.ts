import { connectTcp } from "#tcp";
import type { PostgresAddress } from "./postgres-url.ts";
import type { TcpSocket } from "./tcp/socket.ts";

const TLS_REQUEST = [0, 0, 0, 8, 4, 210, 22, 47];
const WILLING = "S".charCodeAt(0);

export class TlsError extends Error {}

/** A socket to the server, encrypted as the address asks, on which nothing else has been said. */
export async function connectToPostgres({ host, port, tls }: PostgresAddress): Promise<TcpSocket> {
  if (tls === "disable") return connectTcp(host, port, false);
  const socket = await connectTcp(host, port, true);
  try {
    return await negotiateTls(socket);
  } catch (error) {
    socket.close();
    throw new TlsError((error as Error).message);
  }
}

async function negotiateTls(socket: TcpSocket): Promise<TcpSocket> {
  await socket.write(Uint8Array.from(TLS_REQUEST));
  const answer = await socket.read(new Uint8Array(1));
  if (answer?.[0] !== WILLING) {
    throw new Error("the server does not offer TLS. To connect unencrypted, add ?sslmode=disable to the URL");
  }
  return socket.startTls();
}
