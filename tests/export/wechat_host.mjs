// node wechat_host.mjs PACKAGE: run a mini game's game.js with only what WeChat's documentation offers.
// A fresh context has no TextEncoder, atob, fetch or ES modules, and this one loses what came after ES2017.
import { readFileSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { createContext, runInContext } from "node:vm";

const UPLOADED = [".js", ".wasm", ".bin"]; // of the suffixes that a package may hold

function packed(path) {
  if (typeof path !== "string" || path.startsWith(".") || path.includes("//") || !UPLOADED.includes(extname(path)))
    throw new Error(`no such file in the package: ${path}`);
  return readFileSync(join(process.argv[2], path));
}

async function instantiate(path, imports) {
  const { instance } = await WebAssembly.instantiate(packed(path), imports);
  const onIos = Object.entries(instance.exports).filter(([, value]) => !(value instanceof WebAssembly.Global));
  return { exports: Object.fromEntries(onIos) };
}

const context = createContext({
  console,
  WXWebAssembly: { instantiate },
  wx: { getFileSystemManager: () => ({ readFileSync: (path) => new Uint8Array(packed(path)).buffer }) },
});
runInContext(
  `delete this.WebAssembly; delete this.BigInt; delete this.globalThis; delete Object.fromEntries;
   delete String.prototype.replaceAll; delete Array.prototype.flat; delete Array.prototype.flatMap;
   delete Array.prototype.at;`,
  context,
);

function load(path) {
  const module = { exports: {} };
  const require = (other) => load(join(dirname(path), other));
  runInContext(`(function (module, require) {${packed(path)}\n})`, context)(module, require);
  return module.exports;
}

load("game.js");
