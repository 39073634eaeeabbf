export interface ByteRange {
  offset: number;
  length: number;
}

/** The files of one snapshot, by name. Reading one that is gone is a 410 Refusal. */
export interface Files {
  read(name: string, range?: ByteRange): Promise<Uint8Array>;
  /** Says that what `read` returned is no longer needed. */
  release(bytes: ArrayBufferView): void;
}

export interface FileWriter {
  /** The caller may reuse `bytes` once the promise settles. */
  write(bytes: Uint8Array): Promise<void>;
  close(): Promise<void>;
  abort(): Promise<void>;
}

/** Where a snapshot is written. A file can be read once it is closed. */
export interface Sink extends Files {
  create(name: string): FileWriter;
  /** A small file, whole. The caller may reuse `bytes` once the promise settles. */
  put(name: string, bytes: Uint8Array): Promise<void>;
  remove(names: string[]): Promise<void>;
}
