/** Files under `/assets/` that the build copies and the SQL panel fetches. */
export const DUCKDB_ASSETS = { module: "duckdb.wasm.gz", worker: "duckdb-worker.js" };
