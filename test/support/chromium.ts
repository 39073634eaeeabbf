import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const MAC_APPS = ["Chromium", "Google Chrome"].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);

const NO_CALL_OUTS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
];

export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: chromiumPath(), args: ["--disable-gpu", ...NO_CALL_OUTS] });
}

/** Installs Chromium if there is none. */
export function chromiumPath(): string {
  const chosen = process.env.ISLET_CHROMIUM;
  if (chosen && !existsSync(chosen)) throw new Error(`ISLET_CHROMIUM is ${chosen}, which does not exist.`);
  const found = chosen || find() || install();
  if (found) return found;
  throw new Error(
    "Chromium or Chrome is needed, and could be neither found nor installed. Install it with " +
      "`sudo apt-get install chromium` or `brew install --cask google-chrome`, or set ISLET_CHROMIUM to its path.",
  );
}

function find() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return [...NAMES.flatMap((name) => folders.map((folder) => join(folder, name))), ...MAC_APPS].find(existsSync);
}

function install() {
  if (process.getuid?.() !== 0) return undefined;
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  for (const args of [["update"], ["install", "--yes", "--no-install-recommends", "chromium"]]) {
    spawnSync("apt-get", args, { env, stdio: ["ignore", "inherit", "inherit"] });
  }
  return find();
}
