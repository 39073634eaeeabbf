import script from "#file-script";

/** The whole runtime of an exported file. The browser's build writes it, before the Workers are bundled. */
export const FILE_SCRIPT: string = script;
