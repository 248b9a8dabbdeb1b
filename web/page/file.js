// The view "Your file": the bodies and the pairs of a particle file.

import { byId, count, showFigures } from "./dom.js";
import { Engine } from "./engine.js";
import { Viewport } from "./viewport.js";

/** @import { Reply } from "./messages.js" */

/** @returns {void} */
export function setUpFile() {
  const form = byId("file-form", HTMLFormElement);
  const chosen = byId("chosen", HTMLInputElement);
  const radius = byId("radius", HTMLInputElement);
  const margin = byId("margin", HTMLInputElement);
  const columns = byId("columns", HTMLInputElement);
  const colouring = byId("file-colouring", HTMLSelectElement);
  const download = byId("download", HTMLButtonElement);
  const notice = byId("file-notice", HTMLElement);
  const list = byId("file-figures", HTMLElement);
  const frame = byId("file-picture", HTMLElement);
  const engine = new Engine(listen);
  const viewport = new Viewport(frame, engine);

  /** @param {Reply} reply */
  function listen(reply) {
    if (reply.kind === "pairs") {
      showFigures(list, {
        File: reply.name,
        Bodies: count(reply.bodies),
        Pairs: count(reply.pairs),
        "Contacts per body": reply.bodies ? ((2 * reply.pairs) / reply.bodies).toFixed(2) : "0",
        Hash: reply.hash,
      });
      download.disabled = false;
    } else if (reply.kind === "csv") {
      save(reply.csv, `${reply.name}.pairs.csv`);
    } else if (reply.kind === "picture") {
      frame.hidden = !reply.isShown;
    } else if ("text" in reply) {
      notice.textContent = reply.text;
      // A picture that cannot be drawn takes nothing from pairs that were found.
      if (reply.kind === "crashed" || (reply.kind === "failed" && download.disabled)) {
        list.replaceChildren();
        download.disabled = frame.hidden = true;
      }
    }
  }

  // Each search gets a new worker, so that a slow one can be replaced, and gives its memory back.
  form.onsubmit = (event) => {
    event.preventDefault();
    const file = chosen.files?.[0];
    notice.textContent = file ? "" : "Choose a file first.";
    if (file) {
      showFigures(list, { Status: "searching…" });
      download.disabled = true;
      viewport.start();
      engine.send({ kind: "colouring", name: colouring.value });
      engine.send({
        kind: "file",
        file,
        // The library's messages suggest names in brackets and quotes, which may be pasted as they are.
        columns: columns.value.split(/[\s,'"[\]]+/).filter(Boolean),
        radius: radius.value ? radius.valueAsNumber : undefined,
        margin: margin.value ? margin.valueAsNumber : 0,
      });
    }
  };
  for (const field of [chosen, columns, radius, margin]) {
    field.onchange = () => {
      if (chosen.files?.length) {
        form.requestSubmit();
      }
    };
  }
  colouring.onchange = () => engine.send({ kind: "colouring", name: colouring.value });
  download.onclick = () => engine.send({ kind: "csv" });

  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => {
    event.preventDefault();
    const files = event.dataTransfer?.files;
    if (files?.length) {
      location.hash = "file";
      if (files.length > 1) {
        notice.textContent = "Drop one file at a time.";
        return;
      }
      chosen.files = files;
      form.requestSubmit();
    }
  };
}

/**
 * @param {Blob} contents
 * @param {string} name
 * @returns {void}
 */
function save(contents, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(contents);
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
