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
  const { status, stderr } = await islet(["refresh", "orders", "--wait"], env);
  expect([status, answers]).toEqual([0, []]);
  expect(stderr).toContain("running, 1,200 rows so far");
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
