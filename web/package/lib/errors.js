/**
 * @typedef {"body" | "setting" | "too-many-pairs" | "out-of-memory" | "scene" | "blow-up"
 *   | "no-adapter" | "gpu" | "freed" | "internal"} ErrorCode
 */

/** Why a call failed. An argument of the wrong form is a `TypeError` or a `RangeError` instead. */
export class CellideError extends Error {
  /**
   * @param {ErrorCode} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.name = "CellideError";
    /**
     * What kind of failure it is. Test this, since the message may change between releases.
     *
     * @readonly
     */
    this.code = code;
  }
}
