import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { projectPath } from "../../src/cli/host/project.ts";

const SHARED = projectPath("src/shared");

const section = /^### Layers\n(.*?)^#/ms.exec(readFileSync(projectPath("docs/architecture.md"), "utf8"))[1];
const layers = [...section.matchAll(/^\| (`[^|]*)/gm)].flatMap(([, cell]) => cell.match(/\w+/g));
const files = readdirSync(SHARED, { recursive: true, encoding: "utf8" }).filter((file) => /\.tsx?$/.test(file));

function folderOf(file: string) {
  return file.includes("/") ? file.split("/")[0] : undefined;
}

test("architecture.md lists each folder of src/shared once", () => {
  expect(layers.toSorted()).toEqual([...new Set(files.flatMap((file) => folderOf(file) ?? []))].sort());
});

test("no folder imports a later one, not even for a type", () => {
  const imports = files.flatMap((file) => {
    const paths = readFileSync(join(SHARED, file), "utf8").matchAll(/\b(?:from |import[ (])"(\.[^"]*)"/g);
    return Array.from(paths, ([, path]) => [file, join(dirname(file), path)]);
  });
  expect(imports.length).toBeGreaterThan(files.length);
  expect(imports.filter(([from, to]) => layers.indexOf(folderOf(to)) > layers.indexOf(folderOf(from)))).toEqual([]);
});
