import { build } from "../src/cli/host/build.ts";
import { projectPath } from "../src/cli/host/project.ts";

await build(projectPath("dist"));
