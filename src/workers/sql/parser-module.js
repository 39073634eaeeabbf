// A Worker can't read or compile WebAssembly as it runs, so the builds put this in place of libpg-query's loader.
import create from "../../../node_modules/libpg-query/wasm/libpg-query.js";
import compiledWasm from "../../../node_modules/libpg-query/wasm/libpg-query.wasm";

export default (options = {}) => create(Object.assign(options, { compiledWasm }));
