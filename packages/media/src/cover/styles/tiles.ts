import { cycle } from "../dice.ts";
import { circle, fill, rectangle, type Scene, svg, times } from "../shapes.ts";

const QUARTER = "M0 0H1A1 1 0 0 1 0 1z";
const LEAF = "M0 0A1 1 0 0 1 1 1A1 1 0 0 1 0 0z";
const DOMES = "M0 .5A.5 .5 0 0 1 1 .5zM0 1A.5 .5 0 0 1 1 1z";
const HOURGLASS = "M0 0A.5 .5 0 0 0 1 0zM0 1A.5 .5 0 0 1 1 1z";
const BEND = "M1 0A1 1 0 0 1 0 1V.5A.5 .5 0 0 0 .5 0z";
const TRIANGLE = "M0 0H1L0 1z";

/** Outlines in a unit square. A cover keeps to one family, which makes it a pattern rather than a jumble. */
const FAMILIES = [
  [QUARTER, QUARTER, LEAF, circle([0.5, 0.5], 0.32)],
  [QUARTER, DOMES, HOURGLASS, circle([0.5, 0.5], 0.5)],
  [BEND, BEND, QUARTER, TRIANGLE, circle([0.5, 0.5], 0.25)],
];

/** A Bauhaus grid of quarter circles, leaves and discs. */
export function tiles({ width, height, unit, palette, dice }: Scene): string[] {
  const side = unit / (Math.max(width, height) > 3 * unit ? 2 : dice.integer(3, 4));
  const [columns, rows] = [Math.round(width / side), Math.round(height / side)];
  const colours = [...palette.tones, palette.accent];
  const family = dice.pick(FAMILIES);

  return times(columns * rows, (index) => {
    const [column, row] = [index % columns, Math.floor(index / columns)];
    // Edges lie on whole pixels, or hairlines would show between the tiles.
    const [x, y] = [Math.round((column * width) / columns), Math.round((row * height) / rows)];
    const across = Math.round(((column + 1) * width) / columns) - x;
    const down = Math.round(((row + 1) * height) / rows) - y;
    // Dark and light grounds alternate, and a motif is never a tone next to its ground's.
    const ground = dice.pick((column + row) % 2 === 0 ? [3, 4, 4] : [0, 0, 1, 2, 5]);
    const motif = cycle(colours, ground + dice.integer(2, 4));
    return [
      fill(rectangle(x, y, across, down), cycle(colours, ground)),
      svg`<g transform="translate(${x} ${y}) scale(${across} ${down}) rotate(${90 * dice.integer(0, 3)} .5 .5)">`,
      fill(dice.pick(family), motif),
      "</g>",
    ].join("");
  });
}
