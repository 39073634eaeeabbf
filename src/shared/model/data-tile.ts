export interface DataTile {
  w: number;
  dataset: string;
  title?: string;
  note?: string;
  height?: number;
  /** The dataset whose rows a click opens. */
  drill?: string;
}
