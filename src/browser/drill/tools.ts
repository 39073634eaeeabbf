// The entry point of the chunk that a page loads when a reader first asks for rows or a CSV.
export { openRows } from "./rows-dialog.ts";
export { saveTile } from "./tile-csv.ts";
