// A server of static files on localhost. It sets no special headers, as a plain web host would not.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";
import { fileURLToPath } from "node:url";

/** The folder that `web/build` writes. */
export const DIST = fileURLToPath(new URL("../dist", import.meta.url));

const MEDIA_TYPES = new Map([
  [".css", "text/css; charset=utf-8"],
  [".html", "text/html; charset=utf-8"],
  [".js", "text/javascript; charset=utf-8"],
  [".json", "application/json"],
  [".png", "image/png"],
  [".svg", "image/svg+xml"],
  [".wasm", "application/wasm"],
]);

/**
 * The file that an address names. It throws if that lies outside the folders.
 *
 * @param {string} address
 * @param {Record<string, string>} folders
 * @returns {string}
 */
function locate(address, folders) {
  const name = decodeURIComponent(new URL(address, "http://localhost").pathname);
  const prefix = Object.keys(folders).find((prefix) => name.startsWith(prefix)) ?? "/";
  const folder = path.resolve(folders[prefix]);
  const file = path.join(folder, name.slice(prefix.length), name.endsWith("/") ? "index.html" : "");
  if (!file.startsWith(folder + path.sep)) {
    throw new Error(`${name} is outside the site`);
  }
  return file;
}

/**
 * @param {Record<string, string>} folders The folder for each prefix of a path, with "/" last.
 * @param {number} port With 0, the system picks a free one.
 * @returns {Promise<{ origin: string, close: () => void }>}
 */
export async function serve(folders, port = 0) {
  const server = createServer(async (request, response) => {
    try {
      const file = locate(request.url ?? "/", folders);
      const content = await readFile(file);
      const type = MEDIA_TYPES.get(path.extname(file)) ?? "application/octet-stream";
      response.writeHead(200, { "Content-Type": type }).end(content);
    } catch {
      response.writeHead(404, { "Content-Type": "text/plain" }).end("not found\n");
    }
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  return {
    origin: `http://127.0.0.1:${address.port}`,
    close: () => server.close().closeAllConnections(),
  };
}
