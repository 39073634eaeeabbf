import "./install.js";

process.argv.splice(2, 0, "serve");
await import("../bin/islet.js");
