import { type Path, toPointer } from "../json-pointer.ts";
import type { Problem } from "../problems.ts";

/** A place in the spec, at which problems, warnings and advisories are noted. */
export class Findings {
  constructor(
    readonly problems: Problem[] = [],
    readonly warnings: Problem[] = [],
    readonly advisories: Problem[] = [],
    private readonly path: Path = [],
  ) {}

  at(...steps: Path): Findings {
    return new Findings(this.problems, this.warnings, this.advisories, [...this.path, ...steps]);
  }

  /** Returns undefined, which is what a failed look-up gives. */
  refuse(code: string, message: string): undefined {
    this.problems.push({ code, path: toPointer(this.path), message });
  }

  warn(code: string, message: string): void {
    this.warnings.push({ code, path: toPointer(this.path), message });
  }

  advise(code: string, message: string): void {
    this.advisories.push({ code, path: toPointer(this.path), message });
  }
}
