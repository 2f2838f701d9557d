import { relief } from "../palettes.ts";
import { circle, fill, type Point, rectangle, type Scene, times } from "../shapes.ts";

/** Overlapping fans of concentric bands, with a disc rising behind them. */
export function arcs({ width, height, unit, palette, dice }: Scene): string[] {
  const radius = Math.sqrt(unit * Math.min(height, 4 * unit)) * dice.between(0.36, 0.46);
  const bands = dice.integer(5, 7);
  const skyline = height * dice.between(0.64, 0.7);
  const pitch = radius * 1.7;
  const shift = dice.between(0, pitch);

  const fan = (centre: Point): string[] => [
    fill(circle(centre, radius * 1.025), relief(palette, 0)),
    ...times(bands, (band) =>
      fill(circle(centre, radius * (1 - band / (bands + 0.5))), relief(palette, 0.25 + (0.75 * band) / (bands - 1))),
    ),
  ];
  const rowHeight = radius * 0.72;
  const fans = times(Math.ceil((height - skyline) / rowHeight) + 2, (row) =>
    times(Math.ceil(width / pitch) + 3, (column) =>
      fan([(column - (row % 2) / 2) * pitch - shift, skyline + radius * 0.3 + row * rowHeight]),
    ),
  );
  // The disc sits in the dip between two fans that is nearest to the middle.
  const dip = (Math.floor((width / 2 + shift) / pitch) + 0.5) * pitch - shift;
  const disc = circle([Math.min(Math.max(dip, width * 0.25), width * 0.75), skyline - radius * 0.6], radius * 0.5);
  return [fill(rectangle(0, 0, width, height), relief(palette, 0)), fill(disc, palette.accent), ...fans.flat(2)];
}
