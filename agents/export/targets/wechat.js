// A Dou Dizhu robot for WeChat mini games, written by `ddz export`. See ddz.d.ts. MIT licence.
"use strict";

// #include robot.js

async function loadRobot(folder, loader = {}) {
  if (typeof folder !== "string")
    throw new DdzError("bad_argument", 'give the folder of ddz.wasm and ddz.bin, such as "robot"');
  checkKeys(loader, ["instantiate", "read"], "bad_argument");
  const {
    instantiate = (path) => WXWebAssembly.instantiate(path, {}),
    read = (path) => wx.getFileSystemManager().readFileSync(path),
  } = loader;
  const prefix = folder.replace(/^\.(\/|$)/, "").replace(/([^/])$/, "$1/"); // WeChat takes no "./"
  const loaded = await instantiate(`${prefix}ddz.wasm`), weights = await read(`${prefix}ddz.bin`);
  if (!weights || weights.byteLength === undefined)
    throw new DdzError("bad_argument", "read must give an ArrayBuffer or a Uint8Array");
  // WeChat's types say that `instantiate` gives the instance itself; the standard gives `{ instance }`.
  return openRobot((loaded.instance || loaded).exports, new Uint8Array(weights));
}

module.exports = { DdzError, loadRobot };
