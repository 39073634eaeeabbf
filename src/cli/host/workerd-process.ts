import { type ChildProcess, spawn } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { basename } from "node:path";

/** Runs `start` and returns the workerd process that it spawned, which miniflare keeps to itself. */
export async function captureWorkerd(start: () => Promise<unknown>): Promise<ChildProcess> {
  const children: ChildProcess[] = [];
  const collect = (message: unknown): void => void children.push((message as { process: ChildProcess }).process);
  subscribe("child_process", collect);
  await start().finally(() => unsubscribe("child_process", collect));
  const workerd = children.find((child) => basename(child.spawnfile).startsWith("workerd"));
  if (!workerd) throw new Error("Miniflare started no workerd process");
  return workerd;
}

/**
 * Ends `child` if this process is killed outright. Left alone, it would keep the port and go on writing to a data
 * folder whose lock is free.
 */
export function tieToThisProcess(child: ChildProcess): void {
  // `read` fails only when the pipe closes with no line in it.
  const watcher = spawn("sh", ["-c", 'read line || kill -9 "$0"', String(child.pid)], {
    stdio: ["pipe", "ignore", "ignore"],
  });
  watcher.stdin.on("error", () => {});
  child.once("exit", () => watcher.stdin.end("\n"));
}
