/** Far above what a spec needs, and low enough that no document within them strains a Worker's memory. */
export const YAML_LIMITS = {
  lines: 50_000,
  tokens: 150_000,
  depth: 32,
  aliases: 200,
  keyLength: 200,
  mappingKeys: 100,
  listEntries: 1000,
  /** These two count an alias as all that it stands for. */
  values: 25_000,
  characters: 5 * 1024 * 1024,
  /** In quoted text that is not a JSON string. */
  quotedCharacters: 250_000,
};

/** In one answer. */
export const MAX_PROBLEMS = 200;
