import { mix, tone } from "../palettes.ts";
import { fade, rectangle, type Scene, stroke, svg, times } from "../shapes.ts";
import { sky } from "./sky.ts";

/** A sun on the horizon and its broken reflection in still water. */
export function tide(scene: Scene): string[] {
  const { width, height, unit, palette, dice } = scene;
  const horizon = Math.round(height * dice.between(0.46, 0.52));
  const radius = unit * dice.between(0.16, 0.21);
  const sunX = width * dice.pick([0.36, 0.5, 0.64]);
  const water = height - horizon;
  const dash = (x: number, y: number, reach: number): string => svg`M${x - reach} ${y}H${x + reach}`;

  const ripples = times(Math.round((14 * width * height) / unit ** 2), () => {
    const distance = dice.between(0.04, 0.3);
    const ripple = dash(dice.between(0, width), horizon + water * distance, unit * dice.between(0.015, 0.07));
    return stroke(ripple, tone(palette, 0.52 + distance * 0.4), unit * 0.004);
  });
  const rows = 7;
  const reflection = times(rows, (row) => {
    const distance = row / rows;
    const x = sunX + radius * dice.between(-0.16, 0.16);
    const glint = dash(x, horizon + unit * (0.018 + 0.15 * distance), radius * (1 - distance) * dice.between(0.7, 1));
    return stroke(glint, mix(palette.accent, tone(palette, 0.7), distance * 0.4), unit * 0.012 * (1 - distance * 0.6));
  });
  return [
    ...sky(scene, horizon, [sunX, horizon - radius * dice.between(0.3, 0.75)], radius),
    fade(rectangle(0, horizon, width, water), tone(palette, 0.78), tone(palette, 1)),
    ...ripples,
    ...reflection,
  ];
}
