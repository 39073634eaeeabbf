import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { fileWith, folderWith, islet } from "./support.ts";

/** For the answers that a healthy Islet never gives. */
async function standIn(handle: RequestListener) {
  const tokens: unknown[] = [];
  const server = createServer((request, response) => {
    tokens.push(request.headers.authorization);
    handle(request, response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, tokens, env: { ISLET_URL: url, ISLET_TOKEN: "given" } };
}

const emptyList: RequestListener = (_request, response) => response.end('{"dashboards": []}');

test.each([
  [[], "Usage"],
  [["pubish"], "Did you mean publish?"],
  [["publish"], "missing required argument"],
  [["list", "--jsno"], "unknown option"],
  [["status", "../connections"], "lower-case"],
  [["serve", "--port", "eighty"], "65535"],
  [["publish", "no-such-spec.yaml"], "no such file"],
  [["connect", "shop"], "ISLET_CONNECTION_URL"],
])("%j is a wrong call", async (args, words) => {
  expect(await islet(args)).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(words) });
});

test("the local token goes to the local server and to no other", async () => {
  const [local, other] = [await standIn(emptyList), await standIn(emptyList)];
  const list = ["list", "--data", await folderWith({ url: local.url, token: "kept\n" })];
  expect((await islet(list)).status).toBe(0);
  expect((await islet(list, { ISLET_URL: `${local.url}/` })).status).toBe(0);
  expect(await islet(list, { ISLET_URL: other.url })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("ISLET_TOKEN"),
  });
  expect((await islet(list, other.env)).status).toBe(0);
  expect([local.tokens, other.tokens]).toEqual([["Bearer kept", "Bearer kept"], ["Bearer given"]]);
});

test("a redirect is not followed", async () => {
  const target = await standIn(emptyList);
  const { env } = await standIn((_request, response) => response.writeHead(307, { Location: target.url }).end());
  expect(await islet(["list"], env)).toMatchObject({ status: 1, stderr: expect.stringContaining("HTTP 307") });
  expect(target.tokens).toEqual([]);
});

test("with no server, the message says how to get one", async () => {
  const never = await islet(["list", "--data", await folderWith({})]);
  expect(never).toMatchObject({ status: 1, stderr: expect.stringContaining("islet serve") });
  const { url } = await standIn((request) => request.destroy());
  const gone = await islet(["list", "--data", await folderWith({ url, token: "kept" })]);
  expect(gone).toMatchObject({ status: 1, stderr: expect.stringMatching(/^No server answers at http.*islet serve/) });
});

test("a server's control characters reach the terminal as text", async () => {
  const title = "a\x1b[2J\x9b\r\u202eb\nforged";
  const { env } = await standIn((_request, response) =>
    response.writeHead(400).end(JSON.stringify({ title, problems: [] })),
  );
  expect((await islet(["list"], env)).stderr).toBe("a\\u001b[2J\\u009b\\u000d\\u202eb forged\n");
  const { stdout } = await islet(["list", "--json"], env);
  expect(stdout).toMatch(/^[ -~\n]+$/);
  expect(JSON.parse(stdout).title).toBe(title);
});

test("--wait outlasts a dropped connection, and reports its own run", async () => {
  const runs = (status: string) => ({
    runs: [
      { id: "later", status: "queued" },
      { id: "mine", status, rows: 1200, started_at: "2026-01-01T00:00:00Z", finished_at: null, problems: [] },
    ],
  });
  const answers = [{ run: "mine" }, runs("running"), null, runs("landed")];
  const { env } = await standIn((request, response) => {
    const answer = answers.shift();
    return answer ? response.end(JSON.stringify(answer)) : request.destroy();
  });
  const { status, stderr } = await islet(["refresh", "orders", "--wait"], env, "", true);
  expect([status, answers]).toEqual([0, []]);
  expect(stderr).toContain("running, 1,200 rows so far");
});

test("a slow upload shows its progress on a terminal, and nowhere else", async () => {
  const lengths: unknown[] = [];
  const { env } = await standIn((request, response) => {
    lengths.push(request.headers["content-length"]);
    const answer = JSON.stringify({ table: "big", rows: 1, columns: [], warnings: [] });
    setTimeout(() => request.resume().on("end", () => setTimeout(() => response.end(answer), 400)), 400);
  });
  const args = ["upload", await fileWith("big.csv", new Uint8Array(40e6)), "--json"];
  const shown = await islet(args, env, "", true);
  expect(shown.stderr).toMatch(/Sent [\d.]+ of 40\.0 MB.*Reading the file into a table/s);
  expect(await islet(args, env)).toEqual({ status: 0, stdout: shown.stdout, stderr: "" });
  expect(lengths).toEqual(["40000000", "40000000"]);
});

test("a refusal that comes in the middle of an upload is shown, and ends it", async () => {
  const { env } = await standIn((request, response) => {
    request.pause();
    response.writeHead(429).end(JSON.stringify({ title: "Busy.", problems: [] }));
  });
  const args = ["upload", await fileWith("big.csv", new Uint8Array(40e6))];
  expect(await islet(args, env)).toEqual({ status: 1, stdout: "", stderr: "Busy.\n" });
});

test("an answer that breaks off is not printed", async () => {
  const { env } = await standIn((request, response) =>
    response.writeHead(200, { "Content-Type": "application/yaml" }).write("title: Ord", () => request.destroy()),
  );
  expect(await islet(["spec", "orders"], env)).toEqual({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining("ECONNRESET"),
  });
});

test("each command's help has examples, which use only options that it has", async () => {
  const overview = (await islet(["--help"])).stdout;
  const names = [...overview.matchAll(/^ {2}([a-z-]+) /gm)].map(([, name]) => name);
  expect(names.length).toBeGreaterThan(25);
  for (const name of names.filter((each) => each !== "help" && each !== "islet")) {
    const [usage, examples] = (await islet(["help", name])).stdout.split("\nExamples:\n");
    expect(examples, name).toContain(`islet ${name}`);
    for (const option of examples.match(/(?<= )--?[a-z-]+/g) ?? []) expect(usage, name).toContain(option);
  }
});

test.each([
  ["latin.yaml", Buffer.from("title: Café", "latin1"), 1, "is not UTF-8"],
  ["wide.yaml", Buffer.from("\uFEFFtitle: a", "utf16le"), 1, "is not UTF-8"],
  ["large.yaml", "#".repeat(5 * 2 ** 20 + 1), 1, "5 MiB"],
  ["broken.yaml", "title: a\nsource: b: c\n", 1, "broken.yaml:2: error"],
  ["My Shop.yaml", "title: a", 2, '"slug"'],
])("%s is refused before anything is sent", async (name, content, status, words) => {
  const { env, tokens } = await standIn(emptyList);
  const result = await islet(["publish", await fileWith(name, content)], env);
  expect(result).toMatchObject({ status, stderr: expect.stringContaining(words) });
  expect(tokens).toEqual([]);
});
