import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Failure, wrongCall } from "./failure.ts";
import type { Io } from "./terminal.ts";

export interface Server {
  origin: string;
  token: string;
  isLocal: boolean;
}

async function readKept(file: string): Promise<string | undefined> {
  try {
    return (await readFile(file, "utf8")).trim();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") return undefined;
    throw new Failure(`${file} can't be read (${code}).`);
  }
}

/** Anything but a loopback address is passed over: a folder that came with a checkout must not steer a token. */
async function localOrigin(data: string): Promise<string | undefined> {
  return /^http:\/\/127\.0\.0\.1:\d{1,5}(?=\/?$)/.exec((await readKept(join(data, "url"))) ?? "")?.[0];
}

function originOf(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw wrongCall("ISLET_URL must be a server's address with no path or password, such as https://islet.example.com.");
}

/** The server that the environment names, or else the local one. The local token goes only to the local server. */
export async function findServer(env: Io["env"], data: string): Promise<Server> {
  const local = await localOrigin(data);
  const origin = env.ISLET_URL ? originOf(env.ISLET_URL) : local;
  if (!origin) {
    throw new Failure(
      `No local server has run with its data in ${data}.\n` +
        'Start one with "islet serve", name its folder with --data, or set ISLET_URL and ISLET_TOKEN.',
    );
  }
  const isLocal = origin === local;
  const token = env.ISLET_TOKEN?.trim() || (isLocal ? await readKept(join(data, "token")) : undefined);
  if (!token) throw wrongCall(`Set ISLET_TOKEN to a token for ${origin}.`);
  if (!/^[!-~]+$/.test(token)) throw wrongCall("The token holds a space or a character that no token has.");
  return { origin, token, isLocal };
}
