// Searches the bodies that it is sent, and transfers the pairs back.

import { PairFinder } from "/package/index.js";

self.onmessage = async ({ data: bodies }) => {
  try {
    const finder = await PairFinder.create({ backend: "prefer-gpu" });
    const found = await finder.find(bodies);
    self.postMessage(found, [found.pairs.buffer]);
  } catch (error) {
    self.postMessage({ error: String(error) });
  }
};
