import { LIMITS } from "../limits.ts";
import { rowTooLong } from "../messages.ts";
import type { Scalar } from "./events.ts";

/** Writes a nested value back as JSON, to be one cell. */
export class JsonText {
  text = "";
  private isFirst = true;

  constructor(
    /** Of the value itself. */
    readonly depth: number,
    private readonly record: number,
  ) {}

  open(isArray: boolean, key?: string): this {
    this.add(isArray ? "[" : "{", key);
    this.isFirst = true;
    return this;
  }

  scalar(value: Scalar, key: string | undefined): void {
    this.add(typeof value === "object" && value !== null ? value.number : JSON.stringify(value), key);
  }

  close(isArray: boolean): void {
    this.text += isArray ? "]" : "}";
    this.isFirst = false;
  }

  private add(text: string, key: string | undefined): void {
    this.text += (this.isFirst ? "" : ",") + (key === undefined ? "" : `${JSON.stringify(key)}:`) + text;
    this.isFirst = false;
    if (this.text.length > LIMITS.rowLength) throw rowTooLong("record", this.record);
  }
}
