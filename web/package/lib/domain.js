// Domains and unit cells, as the numbers that the module takes.

import * as check from "./checks.js";

/**
 * The corners and the periodic flags, with `dim` numbers each, and then three tilts.
 *
 * @param {unknown} domain If this is undefined, all axes are open.
 * @param {2 | 3} dim
 * @returns {Float64Array}
 */
export function packDomain(domain, dim) {
  const packed = new Float64Array(3 * dim + 3);
  if (domain === undefined) {
    return packed;
  }
  const given = check.record("domain", domain, ["min", "max", "periodic", "tilt"]);
  packed.set(check.list("domain.min", given.min, dim, check.number));
  packed.set(check.list("domain.max", given.max, dim, check.number), dim);
  packed.set(
    check.list("domain.periodic", given.periodic, dim, check.boolean).map(Number),
    2 * dim,
  );
  if (given.tilt !== undefined) {
    packed.set(check.list("domain.tilt", given.tilt, dim === 2 ? 1 : 3, check.number), 3 * dim);
  }
  return packed;
}

/**
 * Three edges of three numbers, and then three periodic flags. In 2D, all that concerns z is zero.
 *
 * @param {unknown} cell If this is undefined, all axes are open.
 * @param {2 | 3} dim
 * @returns {Float64Array}
 */
export function packCell(cell, dim) {
  const packed = new Float64Array(12);
  if (cell === undefined) {
    return packed;
  }
  const given = check.record("cell", cell, ["edges", "periodic"]);
  check
    .list("cell.edges", given.edges, dim, (name, edge) => check.list(name, edge, dim, check.number))
    .forEach((edge, index) => packed.set(edge, 3 * index));
  packed.set(check.list("cell.periodic", given.periodic, dim, check.boolean).map(Number), 9);
  return packed;
}
