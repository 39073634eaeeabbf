import { compareMembers } from "../model/members.ts";
import type { ValueKind } from "../model/view.ts";
import { pacer } from "../pace.ts";
import type { Table } from "../parquet/table.ts";
import { TextCursor } from "../parquet/text-page.ts";
import type { SnapshotCache } from "./cache.ts";
import { readChunk } from "./chunks.ts";
import type { Files } from "./store.ts";

/** A dictionary up to this size is read whole, as bisecting it group by group would take a round trip for each. */
const WHOLE_BYTES = 2 * 2 ** 20;

interface Page {
  first: number;
  texts: string[];
}

/** A column's members, ascending, read a page at a time: there may be 18,000,000. */
export class Dictionary {
  readonly size: number;
  private readonly groupStarts: number[] = [];
  private last: Page = { first: 0, texts: [] };

  constructor(
    readonly kind: ValueKind,
    private readonly table: Table,
    private readonly files: Files,
    private readonly cached: SnapshotCache["get"],
  ) {
    let size = 0;
    for (const { rows } of table.groups) {
      this.groupStarts.push(size);
      size += rows;
    }
    this.size = size;
  }

  /** How many members may have to be decoded to find `count` of them. */
  searchCost(count: number): number {
    return Math.min(this.size, count * this.table.pageRows);
  }

  /** The ids of the members equal to `text`: one or none, with `from` where it would stand. */
  async locate(text: string): Promise<{ from: number; to: number }> {
    let low = 0;
    let high = this.size;
    while (low < high) {
      const middle = (low + high) >>> 1;
      const order = compareMembers(this.held(middle) ?? (await this.load(middle)), text, this.kind);
      if (order === 0) return { from: middle, to: middle + 1 };
      if (order < 0) low = middle + 1;
      else high = middle;
    }
    return { from: low, to: low };
  }

  /** The members with these ids. Other values, such as NULL's id or NaN, are skipped. */
  async texts(ids: Iterable<number>, onText?: (text: string) => void): Promise<Map<number, string>> {
    const texts = new Map<number, string>();
    for (const id of Float64Array.from(new Set(ids)).sort()) {
      if (!(id < this.size)) continue;
      const text = this.held(id) ?? (await this.load(id));
      onText?.(text);
      texts.set(id, text);
    }
    return texts;
  }

  /**
   * Visits all members in order, or those with some ids, which ascend. `member` is valid during the visit.
   * A large dictionary is read past the cache, which it would only flush.
   */
  async forEach(visit: (member: TextCursor, id: number) => void, ids?: Int32Array): Promise<void> {
    const { groups, pageRows } = this.table;
    const cursor = new TextCursor(pageRows);
    const pace = pacer();
    let next = 0;
    const wanted = (): number => (!ids ? next : next < ids.length ? ids[next] : this.size);
    const readPage = (view: DataView, offset: number, first: number, end: number): void => {
      cursor.open(view, offset);
      for (let id = first; wanted() < end; id++) {
        cursor.next();
        if (id < wanted()) continue;
        visit(cursor, id);
        next++;
      }
    };
    for (const [group, { rows, chunks }] of groups.entries()) {
      const start = this.groupStarts[group];
      if (wanted() >= start + rows) continue;
      await pace();
      const view = groups.length === 1 ? await this.chunk(group) : await readChunk(this.files, this.table, chunks[0]);
      for (const [page, offset] of chunks[0].pages.entries()) {
        const end = start + Math.min(rows, (page + 1) * pageRows);
        if (wanted() < end) readPage(view, offset, start + page * pageRows, end);
      }
      if (groups.length > 1) this.files.release(view);
    }
  }

  private held(id: number): string | undefined {
    return id >= this.last.first ? this.last.texts[id - this.last.first] : undefined;
  }

  private async load(id: number): Promise<string> {
    const { file, groups, pageRows } = this.table;
    const group = this.groupStarts.findLastIndex((start) => start <= id);
    const page = Math.floor((id - this.groupStarts[group]) / pageRows);
    const first = this.groupStarts[group] + page * pageRows;
    const texts = await this.cached(`${file}/${group}/${page}`, async () => {
      if (this.table.bytes <= WHOLE_BYTES) await Promise.all(groups.map((_, each) => this.chunk(each)));
      const cursor = new TextCursor(pageRows);
      const length = cursor.open(await this.chunk(group), groups[group].chunks[0].pages[page]);
      const value = Array.from({ length }, () => {
        cursor.next();
        return cursor.text();
      });
      return { value, bytes: value.reduce((bytes, text) => bytes + 2 * text.length + 24, 0) };
    });
    this.last = { first, texts };
    return texts[id - first];
  }

  private chunk(group: number): Promise<DataView> {
    return this.cached(`${this.table.file}/${group}`, async () => {
      const value = await readChunk(this.files, this.table, this.table.groups[group].chunks[0]);
      return { value, bytes: value.byteLength };
    });
  }
}
