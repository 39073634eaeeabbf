import { existsSync } from "node:fs";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join, parse, relative } from "node:path";
import { entityTag } from "../../shared/control/precondition.ts";
import type { Draft } from "../../shared/draft/answer.ts";
import { freeName } from "../../shared/draft/names.ts";
import { schemaLine } from "../../shared/draft/spec-text.ts";
import type { DashboardSummary } from "../../shared/operations/summaries.ts";
import type { ListedUpload } from "../../shared/uploads/answers.ts";
import { tableNameFor } from "../../shared/uploads/table-name.ts";
import type { Client, ClientOptions } from "../client/client.ts";
import { rowCount } from "../client/describe.ts";
import { Failure, unreadable, wrongCall } from "../client/failure.ts";
import { findServer, type Server } from "../client/server.ts";
import { openSpec } from "../client/spec-file.ts";
import { publish } from "./publish.ts";
import { type UploadCommandOptions, uploadFile } from "./upload.ts";

const DATA_FILE = /[/\\]|\.(csv|tsv|txt|xlsx?|json|jsonl|ndjson|parquet)$/i;
const FILE_OPTIONS = ["table", "sheet", "headerRow", "columns", "totals", "locale", "encoding"] as const;

interface InitOptions extends UploadCommandOptions, ClientOptions {
  dir: string;
  publish?: boolean;
  replace?: boolean;
}

/** A spec that an earlier run wrote from the same source. */
interface Earlier {
  path: string;
  text: string;
  mark: string;
  table?: string;
}

export async function init(client: Client, target: string, options: InitOptions): Promise<void> {
  const { api, terminal, io } = client;
  const named = tableOf(target, options);
  const server = await findServer(io.env, options.data);
  const source = named ? target : relative(options.dir, target);
  const stem = `# Drafted from ${JSON.stringify(source)}${options.sheet ? `, sheet ${JSON.stringify(options.sheet)}` : ""}`;
  const earlier = await findEarlier(options, stem);
  const table = named?.table ?? (await load(client, target, options, server, earlier));
  const mark = named ? stem : `${stem}, uploaded as ${table}`;

  let path = earlier?.path;
  if (path && !options.replace) {
    terminal.say([`Kept ${path}, which an earlier run wrote. Add --replace to draft it again.`]);
  } else {
    const draft = await api.send<Draft>("POST", "/drafts", { connection: named?.connection ?? "uploads", table });
    path ??= await freePath(client, options.dir, draft.slug);
    const text = draft.spec.replace("\n", () => `\n${mark}\n`);
    await writeFile(path, text, { flag: earlier ? "w" : "wx" }).catch((error: NodeJS.ErrnoException) => {
      throw new Failure(`Can't write ${path} (${error.code}). Name another folder with --dir.`);
    });
    terminal.say([`Wrote ${path}.`]);
  }

  const { slug, text: spec } = await openSpec(path);
  if (!options.publish) {
    return terminal.answer({ slug, path, spec }, [
      `See it with "islet dev ${path}", or share it with "islet publish ${path}".`,
    ]);
  }
  const current = (await dashboardsOf(client)).find((dashboard) => dashboard.slug === slug);
  if (current && !(await publishedSpec(client, current)).split(/\r?\n/).includes(mark)) {
    throw new Failure(
      `The dashboard ${slug} exists, and was not drafted from ${target}.\n` +
        `Replace it with "islet publish ${path}", or rename ${path} to publish beside it.`,
    );
  }
  const precondition = { [current ? "If-Match" : "If-None-Match"]: current ? entityTag(current.version) : "*" };
  await publish(client, path, { wait: true, precondition });
}

/** Undefined for a file. */
function tableOf(target: string, options: InitOptions): { connection: string; table: string } | undefined {
  if (existsSync(target)) return undefined;
  if (DATA_FILE.test(target)) throw unreadable(target, { code: "ENOENT" });
  const [, connection, table] = /^([\w-]+)\.(.+)$/s.exec(target) ?? [];
  if (!table) throw wrongCall(`${target} is neither a file nor CONNECTION.TABLE. Try "islet init self.orders".`);
  if (FILE_OPTIONS.some((option) => options[option] !== undefined)) {
    throw wrongCall(`There is no file ${target}, and options such as --table and --sheet are for files.`);
  }
  return { connection, table };
}

async function findEarlier({ dir, table: wanted }: InitOptions, stem: string): Promise<Earlier | undefined> {
  const names = await readdir(dir).catch((error: unknown) => Promise.reject(unreadable(dir, error)));
  for (const name of names.filter((each) => /\.ya?ml$/.test(each)).sort()) {
    const path = join(dir, name);
    const text = await readFile(path, "utf8").catch(() => "");
    for (const mark of text.split(/\r?\n/, 5).filter((line) => line.startsWith(stem))) {
      const rest = /^(?:, uploaded as (\w+))?$/.exec(mark.slice(stem.length));
      if (rest && (wanted === undefined || wanted === rest[1])) return { path, text, mark, table: rest[1] };
    }
  }
  return undefined;
}

/** Uploads to a new table, or to the one that an earlier run made of this file on this server. */
async function load(
  client: Client,
  path: string,
  options: InitOptions,
  server: Server,
  earlier?: Earlier,
): Promise<string> {
  const { api, terminal } = client;
  const { uploads } = await api.get<{ uploads: ListedUpload[] }>("/uploads");
  const taken = new Set(uploads.map(({ table }) => table));
  const table = options.table ?? earlier?.table ?? freeName(tableNameFor(parse(path).name), taken);
  const isMeant = earlier?.text.startsWith(schemaLine(server.origin)) || (options.replace && options.table);
  if (taken.has(table) && !isMeant) {
    throw new Failure(
      `The table ${table} exists, and may hold other data.\n` +
        `Name another with --table, replace it with "--table ${table} --replace", or draft from it with "islet init uploads.${table}".`,
    );
  }
  // Someone else may take the name while the file is on its way.
  const precondition = taken.has(table) ? undefined : { "If-None-Match": "*" };
  const { rows } = await uploadFile(client, path, { ...options, table }, precondition);
  terminal.say([`Uploaded ${rowCount(rows)} ${taken.has(table) ? "again, to" : "as"} the table ${table}.`]);
  return table;
}

/** The file's name is the slug, so it must be free both here and on the server. */
async function freePath(client: Client, dir: string, slug: string): Promise<string> {
  const specs = (await readdir(dir))
    .filter((name) => /\.ya?ml$/i.test(name))
    .map((name) => parse(name).name.toLowerCase());
  const published = (await dashboardsOf(client)).map((dashboard) => dashboard.slug);
  return join(dir, `${freeName(slug, new Set([...specs, ...published]), "-")}.yaml`);
}

async function dashboardsOf({ api }: Client): Promise<DashboardSummary[]> {
  return (await api.get<{ dashboards: DashboardSummary[] }>("/dashboards")).dashboards;
}

function publishedSpec({ api }: Client, { slug, version }: DashboardSummary): Promise<string> {
  return api.getText(`/dashboards/${slug}/versions/${version}/spec`, /yaml|json/);
}
