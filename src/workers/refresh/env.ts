export interface RefreshEnv {
  DATABASE_URL: string;
  SAMPLE_DATABASE_URL: string;
  CREDENTIALS_KEY: string;
  DASHBOARD: DurableObjectNamespace;
  SNAPSHOTS: R2Bucket;
  /** These lower a dataset's ceilings. They can't raise them. */
  MAX_PARQUET_ROWS?: string | number;
  MAX_PARQUET_BYTES?: string | number;
}
