// The places in a spec to which a source's failures are put down.

export const CONNECTION_PATH = "/source/connection";

export function sqlPath(dataset: string): string {
  return `/datasets/${dataset}/sql`;
}
