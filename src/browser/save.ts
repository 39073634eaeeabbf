const KEEP_MS = 60_000;

/** A refusal opens in a tab of its own, and leaves the dashboard as it is. */
export function follow(href: string, download: string): void {
  const target = href.startsWith("blob:") ? "" : "_blank";
  Object.assign(document.createElement("a"), { href, download, target }).click();
}

export function saveFile(file: Blob, name: string): void {
  const url = URL.createObjectURL(file);
  follow(url, name);
  setTimeout(() => URL.revokeObjectURL(url), KEEP_MS);
}

export function saveCsv(file: Blob, title: string): void {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["data"];
  saveFile(file, `${words.join("-")}.csv`);
}
