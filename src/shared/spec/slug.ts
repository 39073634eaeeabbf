export const SLUG_PATTERN = /^[a-z0-9][a-z0-9_-]{0,63}$/;
export const SLUG_RULE = "A slug is up to 64 lower-case letters, digits, - and _, starting with a letter or a digit.";
