// How a worker answers the page.

/** @import { Reply } from "../messages.js" */

/**
 * @param {Reply} message
 * @returns {void}
 */
export function reply(message) {
  postMessage(message);
}

/**
 * @param {unknown} error
 * @returns {string}
 */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
