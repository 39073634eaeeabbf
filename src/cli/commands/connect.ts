import { createInterface } from "node:readline";
import type { Client } from "../client/client.ts";
import { wrongCall } from "../client/failure.ts";

/** With no output to echo to, readline shows nothing of what is typed. */
async function readSecret({ io: { stdin }, terminal }: Client): Promise<string> {
  if (stdin.isTTY) terminal.tell(["Paste the connection's URL and press Enter. It is not shown."]);
  const lines = createInterface({ input: stdin, terminal: stdin.isTTY === true });
  const { value = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return value;
}

export async function connect(
  client: Client,
  name: string,
  given: string | undefined,
  { replace = false, delivery }: { replace?: boolean; delivery?: string },
): Promise<void> {
  const { api, terminal, io } = client;
  if (name.includes("://")) throw wrongCall("The name comes first: islet connect NAME URL");
  const known = given === "-" ? undefined : (given ?? io.env.ISLET_CONNECTION_URL);
  const url = (known || (await readSecret(client))).trim();
  if (!url) throw wrongCall("Give the URL after the name, in ISLET_CONNECTION_URL, or on standard input.");

  const settings = { name, type: "postgres", url, delivery };
  const answer = replace
    ? await api.send("PUT", `/connections/${encodeURIComponent(name)}`, settings)
    : await api.send("POST", "/connections", settings);
  terminal.answer(answer, [`Connected. A spec reads it with "source: { connection: ${name} }".`]);
}
