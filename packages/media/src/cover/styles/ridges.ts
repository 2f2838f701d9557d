import { tone } from "../palettes.ts";
import { below, fade, type Scene, times, wave } from "../shapes.ts";
import { sky } from "./sky.ts";

/** Ranges of hills that darken as they come nearer, under a low sun. */
export function ridges(scene: Scene): string[] {
  const { width, height, unit, palette, dice } = scene;
  const count = dice.integer(5, 6) + Math.floor(height / width / 2);
  const octaves = dice.pick([2, 4, 5]);
  const horizon = height * dice.between(0.38, 0.46);
  const radius = unit * dice.between(0.11, 0.15);
  const farthest = palette.dark ? 0.55 : 0.25;

  const ranges = times(count, (index) => {
    const nearness = index / (count - 1);
    const base = horizon + (height * 0.72 - horizon) * nearness;
    const outline = wave(dice, Math.sqrt(width * unit) * (0.6 + 0.7 * nearness), octaves);
    const depth = farthest + (1 - farthest) * nearness;
    const hill = below(scene, (x) => base + unit * 0.07 * outline(x));
    return fade(hill, tone(palette, depth), tone(palette, depth - 0.6 * (1 - nearness) * farthest));
  });
  const sun = [width * dice.between(0.27, 0.73), horizon - radius * dice.between(0.7, 1.2)] as const;
  return [...sky(scene, horizon + unit * 0.1, sun, radius), ...ranges];
}
