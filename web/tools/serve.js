// Serves the last build until it is interrupted.

import { DIST, serve } from "./server.js";

const port = process.env.PORT ?? "8000";
try {
  const { origin } = await serve({ "/": DIST }, Number(port));
  console.log(`The page is at ${origin}/. Press Ctrl-C to stop.`);
} catch (error) {
  console.error(`cannot serve on port ${port}, so set PORT to another: ${error}`);
  process.exitCode = 1;
}
