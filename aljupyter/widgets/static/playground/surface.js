/** Drawing a grid of values, which come row by row from the bottom. */

const PIXELS_A_CELL = 6;
const DOUBT = [240, 200, 40];

/** @param {string} hex */
function channels(hex) {
  return [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
}

/**
 * Tints each side by its class, and lights up where the log-odds are near 0.
 * @param {HTMLCanvasElement} canvas @param {number[]} odds @param {number} columns
 * @param {{positive: string, negative: string}} colors
 */
export function shade(canvas, odds, columns, colors) {
  const rows = odds.length / columns;
  const image = new ImageData((columns - 1) * PIXELS_A_CELL, (rows - 1) * PIXELS_A_CELL);
  const [positive, negative] = [channels(colors.positive), channels(colors.negative)];
  for (let y = 0, at = 0; y < image.height; y++) {
    const up = (image.height - y - 0.5) / PIXELS_A_CELL;
    for (let x = 0; x < image.width; x++, at += 4) {
      const across = (x + 0.5) / PIXELS_A_CELL;
      const [corner, u, v] = [Math.floor(up) * columns + Math.floor(across), across % 1, up % 1];
      const below = odds[corner] * (1 - u) + odds[corner + 1] * u;
      const above = odds[corner + columns] * (1 - u) + odds[corner + columns + 1] * u;
      const value = below * (1 - v) + above * v;
      const doubt = Math.exp(-(value ** 2) / 1.5);
      const [light, tint, color] = [0.42 * doubt, 0.13 * (1 - doubt), value > 0 ? positive : negative];
      for (let n = 0; n < 3; n++) image.data[at + n] = (DOUBT[n] * light + color[n] * tint) / (light + tint);
      image.data[at + 3] = 255 * (light + tint);
    }
  }
  [canvas.width, canvas.height] = [image.width, image.height];
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}

/**
 * The SVG path along which the values cross 0, by marching squares, in a picture of this width.
 * @param {number[]} values @param {number} columns @param {number} width
 */
export function contour(values, columns, width) {
  const [rows, cell] = [values.length / columns, width / (columns - 1)];
  let path = "";
  for (let row = 0; row < rows - 1; row++) {
    for (let column = 0; column < columns - 1; column++) {
      const corners = [
        [column, row],
        [column + 1, row],
        [column + 1, row + 1],
        [column, row + 1],
      ];
      let crossings = 0;
      corners.forEach(([x, y], at) => {
        const [toX, toY] = corners[(at + 1) % 4];
        const [from, to] = [values[y * columns + x], values[toY * columns + toX]];
        if (from > 0 === to > 0) return;
        const share = from / (from - to);
        const place = [x + (toX - x) * share, rows - 1 - y - (toY - y) * share];
        path += (crossings++ % 2 ? "L" : "M") + place.map((value) => (value * cell).toFixed(1));
      });
    }
  }
  return path;
}
