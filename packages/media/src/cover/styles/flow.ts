import { relief } from "../palettes.ts";
import { circle, curve, fade, fill, rectangle, type Scene, stroke, times, wave } from "../shapes.ts";

/** A ribbon of fine lines that twists across a disc. */
export function flow(scene: Scene): string[] {
  const { width, height, unit, palette, dice } = scene;
  const span = Math.sqrt(width * unit);
  const depth = Math.sqrt(height * unit);
  const middle = height * 0.42;
  const [upper, lower] = [wave(dice, span * 1.2, 2), wave(dice, span * 0.9, 2)];
  const slope = (dice.pick([-1, 1]) * dice.between(0.08, 0.18) * depth) / width;
  const count = 34;

  const lines = times(count, (index) => {
    const across = index / (count - 1);
    const line = curve(scene, (x) => {
      const sway = upper(x + across * span * 0.3) * (1 - across) + lower(x - across * span * 0.2) * across;
      return middle + slope * (x - width / 2) + depth * (across - 0.5) * 0.26 + unit * 0.14 * sway;
    });
    return stroke(line, relief(palette, 0.35 + 0.6 * across), unit * (0.0025 + 0.003 * across));
  });
  return [
    fade(rectangle(0, 0, width, height), relief(palette, 0.12), relief(palette, 0)),
    fill(circle([width * dice.between(0.3, 0.7), middle - depth * 0.14], unit * 0.19), palette.accent),
    ...lines,
  ];
}
