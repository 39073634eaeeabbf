import { bundleFileScript } from "../../src/cli/host/build-browser.ts";

/** Tests that import the publishing code, or bundle it themselves, need the exported file's script. */
export default bundleFileScript;
