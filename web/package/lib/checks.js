// Checks of arguments. The module's glue would turn almost any value into a number without a word:
// -1 into 4294967295, 0.5 into 0, and null into 0.

export const MAX_U32 = 0xffffffff;

/**
 * @typedef {object} TypedArrays
 * @property {Float32Array} Float32Array
 * @property {Float64Array} Float64Array
 * @property {Uint32Array} Uint32Array
 */

/**
 * Unlike `instanceof`, this also knows the arrays of another frame.
 *
 * @param {unknown} value
 * @returns {string} Such as "Array", "Float32Array" or "Null".
 */
export function kindOf(value) {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

/**
 * @param {string} name
 * @param {unknown} value
 * @param {string} wanted
 * @returns {string}
 */
function mismatch(name, value, wanted) {
  const isObject = Object(value) === value;
  const text = typeof value === "string" ? JSON.stringify(value) : isObject ? "" : String(value);
  const given = isObject || typeof value === "bigint" ? `of type ${kindOf(value)}` : text;
  return `${name} is ${given}, and must be ${wanted}`;
}

/**
 * @param {string} name
 * @param {unknown} value
 * @param {readonly string[]} keys Those that it may have.
 * @returns {Record<string, unknown>}
 */
export function record(name, value, keys) {
  if (kindOf(value) !== "Object") {
    throw new TypeError(mismatch(name, value, "an object"));
  }
  const fields = /** @type {Record<string, unknown>} */ (value);
  for (const key of Object.keys(fields)) {
    if (!keys.includes(key)) {
      throw new TypeError(`${name} has the unknown key "${key}"; it takes ${keys.join(", ")}`);
    }
  }
  return fields;
}

/**
 * @param {string} name
 * @param {unknown} value
 * @returns {number} It may be infinite.
 */
export function number(name, value) {
  if (typeof value !== "number") {
    throw new TypeError(mismatch(name, value, "a number"));
  }
  if (Number.isNaN(value)) {
    throw new RangeError(mismatch(name, value, "a number"));
  }
  return value;
}

/**
 * @param {string} name
 * @param {unknown} value
 * @param {number} most
 * @returns {number}
 */
export function whole(name, value, most = MAX_U32) {
  const given = number(name, value);
  if (!Number.isInteger(given) || given < 0 || given > most) {
    throw new RangeError(mismatch(name, value, `a whole number from 0 to ${most}`));
  }
  return given;
}

/**
 * A set of 32 bits. JavaScript's bitwise operators give signed results, so `~1` is allowed too.
 *
 * @param {string} name
 * @param {unknown} value
 * @returns {number}
 */
export function bits(name, value) {
  const given = number(name, value);
  if (given !== (given | 0) && given !== given >>> 0) {
    throw new RangeError(mismatch(name, value, "a whole number of 32 bits"));
  }
  return given >>> 0;
}

/**
 * @param {string} name
 * @param {unknown} value
 * @returns {boolean}
 */
export function boolean(name, value) {
  if (typeof value !== "boolean") {
    throw new TypeError(mismatch(name, value, "true or false"));
  }
  return value;
}

/**
 * @param {string} name
 * @param {unknown} value
 * @returns {string}
 */
export function string(name, value) {
  if (typeof value !== "string") {
    throw new TypeError(mismatch(name, value, "a string"));
  }
  return value;
}

/**
 * @template {string | number} T
 * @param {string} name
 * @param {unknown} value
 * @param {readonly T[]} choices
 * @returns {T}
 */
export function oneOf(name, value, choices) {
  const found = choices.find((choice) => choice === value);
  if (found === undefined) {
    const wanted = choices.map((choice) => JSON.stringify(choice)).join(" or ");
    throw new RangeError(mismatch(name, value, wanted));
  }
  return found;
}

/**
 * @param {unknown} value
 * @returns {2 | 3}
 */
export function dimension(value) {
  return oneOf("dim", value, /** @type {const} */ ([2, 3]));
}

/**
 * @param {unknown} value
 * @returns {import("./types.js").Backend}
 */
export function backend(value = "auto") {
  return oneOf("backend", value, /** @type {const} */ (["auto", "prefer-gpu", "gpu", "cpu"]));
}

/**
 * Checks a value only if it was given.
 *
 * @template T
 * @param {string} name
 * @param {unknown} value
 * @param {(name: string, value: unknown) => T} check
 * @returns {T | undefined}
 */
export function optional(name, value, check) {
  return value === undefined ? undefined : check(name, value);
}

/**
 * A short array, such as a vector.
 *
 * @template T
 * @param {string} name
 * @param {unknown} value
 * @param {number} length
 * @param {(name: string, value: unknown) => T} check Checks each item.
 * @returns {T[]}
 */
export function list(name, value, length, check) {
  if (!Array.isArray(value) && !ArrayBuffer.isView(value)) {
    throw new TypeError(mismatch(name, value, `an array of ${length}`));
  }
  const items = /** @type {ArrayLike<unknown>} */ (value);
  requireLength(name, items, length);
  const checked = [];
  for (let index = 0; index < length; index++) {
    checked.push(check(`${name}[${index}]`, items[index]));
  }
  return checked;
}

/**
 * @template {keyof TypedArrays} Kind
 * @param {string} name
 * @param {unknown} value
 * @param {readonly Kind[]} kinds
 * @param {number} [length]
 * @returns {TypedArrays[Kind]}
 */
export function typedArray(name, value, kinds, length) {
  if (!ArrayBuffer.isView(value) || !kinds.includes(/** @type {Kind} */ (kindOf(value)))) {
    throw new TypeError(mismatch(name, value, `a ${kinds.join(" or a ")}`));
  }
  const array = /** @type {TypedArrays[Kind]} */ (value);
  try {
    // An array whose buffer was transferred looks empty, but its methods throw.
    array.at(0);
  } catch {
    throw new TypeError(`${name} has lost its buffer, perhaps by a transfer to another thread`);
  }
  requireLength(name, array, length ?? array.length);
  return array;
}

/**
 * @param {string} name
 * @param {unknown} value
 * @param {number} [length]
 * @returns {import("./types.js").Floats}
 */
export function floats(name, value, length) {
  return typedArray(name, value, ["Float32Array", "Float64Array"], length);
}

/**
 * Vectors of `dim` numbers each, end to end.
 *
 * @param {string} name
 * @param {unknown} value
 * @param {number} dim
 * @returns {import("./types.js").Floats}
 */
export function vectors(name, value, dim) {
  const array = floats(name, value);
  if (array.length % dim !== 0) {
    throw new RangeError(`${name} has ${array.length} values, which is no multiple of dim, ${dim}`);
  }
  return array;
}

/**
 * @param {string} name
 * @param {ArrayLike<unknown>} array
 * @param {number} length
 * @returns {void}
 */
function requireLength(name, array, length) {
  if (array.length !== length) {
    throw new RangeError(`${name} has ${array.length} values, and must have ${length}`);
  }
}
