export const MAX_CHARACTERS = 100_000;
/** Words, numbers and marks. The parser's memory grows with them. */
export const MAX_TOKENS = 36_000;
/** Of parentheses, expressions, joins and queries inside one another, and of CTEs that read one another. */
export const MAX_DEPTH = 200;
/** CTEs in one WITH, and items between the commas of one FROM. */
export const MAX_SOURCES = 500;
/** Summed over every query in the statement, with each `*` written out. */
export const MAX_COLUMNS = 100_000;

export const TOO_DEEP = `it nests more than ${MAX_DEPTH} levels deep`;
