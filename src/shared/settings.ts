/** A Worker's variable that is a number of at least 1, if it is set. */
export function positiveSetting<Name extends string>(
  env: { [Key in Name]?: string | number },
  name: Name,
): number | undefined {
  const setting = env[name];
  if (setting === undefined || setting === "") return undefined;
  if (!(Number(setting) >= 1)) throw new Error(`${name} must be a positive number, and is "${setting}"`);
  return Number(setting);
}
