import { relief } from "../palettes.ts";
import { circle, fill, type Point, rectangle, type Scene, stroke, svg, times } from "../shapes.ts";

/** Broken rings and small planets around a disc, like the grooves of a record. */
export function orbits({ width, height, unit, palette, dice }: Scene): string[] {
  const centre: Point = [width * dice.between(0.56, 0.7), height * dice.between(0.28, 0.33)];
  const scale = unit * (Math.max(width, height) / unit) ** 0.35;
  const gap = scale * 0.05;
  const core = scale * 0.1;
  const at = (radius: number, turns: number): Point => [
    centre[0] + radius * Math.cos(2 * Math.PI * turns),
    centre[1] + radius * Math.sin(2 * Math.PI * turns),
  ];
  const arc = (radius: number, from: number, to: number): string => {
    const [[x1, y1], [x2, y2]] = [at(radius, from), at(radius, to)];
    return svg`M${x1} ${y1}A${radius} ${radius} 0 0 1 ${x2} ${y2}`;
  };

  const solidRings = 5;
  const grooves = times(18, (ring) => stroke(circle(centre, core + gap * (ring + 1)), relief(palette, 0.14), gap / 25));
  const rings = times(solidRings, (ring) => {
    const radius = core + gap * (ring + 1);
    const start = dice.between(0, 1);
    const colour = (): number => relief(palette, 1 - (0.6 * ring) / solidRings - dice.between(0, 0.25));
    return [
      stroke(arc(radius, start, start + dice.between(0.3, 0.42)), colour(), gap * 0.66),
      stroke(arc(radius, start + 0.5, start + dice.between(0.66, 0.84)), colour(), gap * 0.66),
      fill(circle(at(radius, start + 0.92), gap * 0.33), ring % 2 === 0 ? colour() : palette.accent),
    ];
  });
  const ground = fill(rectangle(0, 0, width, height), relief(palette, 0));
  return [ground, ...grooves, ...rings.flat(), fill(circle(centre, core), palette.accent)];
}
