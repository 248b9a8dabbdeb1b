// Starts the page, and shows the view that the address names.

import { describe, findAdapter } from "./adapter.js";
import { setUpBenchmark } from "./benchmark.js";
import { byId } from "./dom.js";
import { setUpFile } from "./file.js";
import { setUpWatch } from "./watch.js";

const adapter = await findAdapter();
const adapterLine = byId("adapter", HTMLElement);
adapterLine.textContent = describe(adapter);
adapterLine.classList.toggle("notice", !adapter);

const showWatch = setUpWatch(adapter);
setUpFile();
setUpBenchmark(adapter);

const VIEWS = ["watch", "file", "benchmark"];

/** @returns {void} */
function route() {
  const current = VIEWS.find((view) => location.hash === `#${view}`) ?? VIEWS[0];
  for (const view of VIEWS) {
    byId(`${view}-view`, HTMLElement).hidden = view !== current;
  }
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#${current}` ? "page" : null;
  }
  showWatch(current === "watch");
}

addEventListener("hashchange", route);
route();
