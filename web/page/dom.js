// Finds and makes elements. Text always goes in as text, since some of it comes from users' files.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) {
    throw new Error(`the page has no ${type.name} called ${id}`);
  }
  return found;
}

/**
 * @param {string} tag
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
export function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/**
 * @param {HTMLElement} list A `dl`.
 * @param {Record<string, string>} figures
 * @returns {void}
 */
export function showFigures(list, figures) {
  const items = Object.entries(figures).map(([name, value]) =>
    element("div", element("dt", name), element("dd", value)),
  );
  list.replaceChildren(...items);
}

/**
 * @param {number} value
 * @returns {string}
 */
export function count(value) {
  return Math.round(value).toLocaleString("en");
}
