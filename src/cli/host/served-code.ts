import { readFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { type Request, Response, type WorkerOptions } from "miniflare";

export interface ServedCode {
  workers: WorkerOptions[];
  unsafeModuleFallbackService(request: Request): Promise<Response>;
}

/**
 * Has workerd fetch the large scripts as it starts. Left in its configuration, they would be copied whole each time
 * that miniflare adds to it, which costs as much as workerd's own start. `onServed` follows the last of them.
 */
export function serveCode(given: WorkerOptions[], onServed: () => void): ServedCode {
  const files = new Map<string, string>();
  /** Copies of a Worker share one, until all have been served. */
  const bodies = new Map<string, Promise<Buffer>>();
  let awaited = 0;

  const workers = given.map((options): WorkerOptions => {
    const { modules, modulesRoot } = options;
    if (!Array.isArray(modules) || modules.length > 1 || modules[0].contents || !modulesRoot) return options;
    const name = relative(modulesRoot, modules[0].path);
    files.set(name, modules[0].path);
    awaited++;
    const contents = `export * from "./${name}"; export { default } from "./${name}";`;
    const entry = { type: "ESModule" as const, path: join(modulesRoot, "entry.js"), contents };
    return { ...options, modules: [entry], unsafeUseModuleFallbackService: true };
  });

  async function unsafeModuleFallbackService(request: Request): Promise<Response> {
    const name = new URL(request.url).searchParams.get("specifier")?.slice(1) ?? "";
    const path = files.get(name);
    if (!path) return new Response(null, { status: 404 });
    const reading = bodies.get(name) ?? moduleBody(name, path);
    bodies.set(name, reading);
    const body = await reading;
    if (--awaited === 0) {
      bodies.clear();
      onServed();
    }
    return new Response(body);
  }

  return { workers, unsafeModuleFallbackService };
}

async function moduleBody(name: string, path: string): Promise<Buffer> {
  return Buffer.from(JSON.stringify({ name, esModule: await readFile(path, "utf8") }));
}
