import { mix, tone } from "../palettes.ts";
import { circle, fade, fill, type Point, rectangle, type Scene, times } from "../shapes.ts";

/** A sky down to `horizon`, with a haloed sun; on a dark palette it is a moon among stars. */
export function sky({ width, unit, palette, dice }: Scene, horizon: number, sun: Point, radius: number): string[] {
  const [top, bottom] = palette.dark ? [1, 0.45] : [0.22, 0];
  const stars = times(palette.dark ? 70 : 0, () => {
    const star = circle([dice.between(0, width), dice.between(0, horizon)], unit * dice.between(0.001, 0.003));
    return fill(star, tone(palette, 0), dice.between(0.3, 0.9));
  });
  const halo = mix(palette.accent, tone(palette, 0), palette.dark ? 0.5 : 0.9);
  return [
    fade(rectangle(0, 0, width, Math.ceil(horizon)), tone(palette, top), tone(palette, bottom)),
    ...stars,
    ...[2.3, 1.8, 1.36].map((scale) => fill(circle(sun, radius * scale), halo, palette.dark ? 0.07 : 0.25)),
    fade(circle(sun, radius), palette.accent, mix(palette.accent, tone(palette, 0), 0.25)),
  ];
}
