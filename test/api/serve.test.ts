import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { projectPath } from "../../src/cli/host/project.ts";

const home = mkdtempSync(join(tmpdir(), "islet-serve-"));
const data = join(home, "data");
const started: ChildProcess[] = [];

afterAll(() => {
  for (const child of started) child.kill("SIGKILL");
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
});

function serve(folder: string, port: string) {
  const args = [projectPath("bin/islet.js"), "serve", "--data", folder, "--port", port];
  const child = spawn(process.execPath, args, { cwd: home });
  started.push(child);
  let output = "";
  const ended = once(child, "close").then(([status]) => ({ status, output }));
  const ready = new Promise<string>((resolve) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (text) => {
        output += text;
        if (/islet ready .*\n/.test(output)) resolve(output);
      });
    }
    ended.then(() => resolve(output));
  });
  return { child, ready, ended };
}

const linksIn = (output: string) => output.match(/http:\S+\/d\/\w+$/gm) ?? [];
const answers = (url: string) => fetch(`${url}/healthz`).then(Boolean, () => false);

test("islet serve: a first run, a second server, a kill, a restart and a clean stop", {
  timeout: 400_000,
}, async () => {
  const first = serve(data, "0");
  const output = await first.ready;
  expect(output).toMatch(/\nislet ready http:\/\/127\.0\.0\.1:\d+\n$/);
  const url = readFileSync(join(data, "url"), "utf8");
  const token = readFileSync(join(data, "token"), "utf8");
  expect(output).toContain(`islet ready ${url}\n`);
  expect(output).not.toContain(token);
  for (const secret of ["token", "credentials.key"]) expect(statSync(join(data, secret)).mode & 0o777).toBe(0o600);
  expect(readdirSync(home)).toEqual(["data"]);

  const links = linksIn(output);
  expect(links).toHaveLength(readdirSync(projectPath("examples")).filter((file) => file.endsWith(".yaml")).length);
  for (const link of links) expect(await (await fetch(`${link}/status`)).json()).toMatchObject({ state: "ready" });
  expect((await fetch(`${url}/assets/page.js`)).headers.get("Content-Type")).toContain("javascript");

  const { port } = new URL(url);
  const [sameData, samePort] = await Promise.all([serve(data, "0").ended, serve(join(home, "other"), port).ended]);
  expect(sameData).toEqual({ status: 1, output: expect.stringContaining("Another islet serve is using") });
  expect(samePort).toEqual({ status: 1, output: expect.stringContaining(`Port ${port} is in use`) });

  first.child.kill("SIGKILL");
  await expect.poll(() => answers(url)).toBe(false);

  const second = serve(data, port);
  expect(linksIn(await second.ready)).toEqual(links);
  const listed = await fetch(`${url}/v1/dashboards`, { headers: { Authorization: `Bearer ${token}` } });
  expect((await listed.json()).dashboards).toMatchObject(links.map((link) => ({ url: link, version: 1 })));

  second.child.kill("SIGTERM");
  expect((await second.ended).status).toBe(0);
  expect(await answers(url)).toBe(false);
});
