/** The paper's images, pixel for pixel as `stimuli/images.py` gives them to a network. */

import { element } from "../dom";
import { at } from "../study";
import { ORDER, type Pair } from "./lists";

export function frame(): HTMLCanvasElement {
  return element("canvas", { className: "picture", width: ORDER.side, height: ORDER.side });
}

/** Draw a pair on two frames. */
export function draw(frames: HTMLCanvasElement[], pair: Pair): void {
  const { side, centres, reach } = ORDER;
  const covering = ORDER.covering[pair[6]] ?? [];
  const cells = Array.from(String(pair[7]), (digit) => Number(digit) - 1);
  for (const [i, canvas] of frames.entries()) {
    const [size, grey, count] = [pair[i], pair[2 + i], pair[4 + i]] as [number, number, number];
    const image = new ImageData(side, side);
    const level = Math.round(255 * grey);
    for (const cell of cells.slice(0, count)) {
      const [top, left] = [
        at(centres, Math.floor(cell / 3)) - reach,
        at(centres, cell % 3) - reach,
      ];
      for (const [place, least] of covering.entries()) {
        if (Math.round(100 * size) < least) continue;
        const [row, column] = [Math.floor(place / (2 * reach + 1)), place % (2 * reach + 1)];
        image.data.set([level, level, level, 255], 4 * ((top + row) * side + left + column));
      }
    }
    canvas.getContext("2d")?.putImageData(image, 0, 0);
  }
}
