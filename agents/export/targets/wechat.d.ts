// #include robot.d.ts

/** How the two files are loaded. Replace either to run outside WeChat, or to download the weights. */
export interface Loader {
  /**
   * Returns a WebAssembly instance, either bare or as `{ instance }`. The module needs no imports. The
   * default is WXWebAssembly.instantiate.
   */
  instantiate?: (path: string) => object | Promise<object>;
  /** By default, readFileSync of wx.getFileSystemManager(). */
  read?: (path: string) => ArrayBuffer | Uint8Array | Promise<ArrayBuffer | Uint8Array>;
}

/** `folder` holds ddz.wasm and ddz.bin. It is a path from the root of the package, such as "robot". */
export function loadRobot(folder: string, loader?: Loader): Promise<Robot>;
