import type { Dice } from "./dice.ts";
import type { Colour, Palette } from "./palettes.ts";

/** All that a style may know. The prompt is left out, so it cannot reach the markup. */
export interface Scene {
  readonly width: number;
  readonly height: number;
  /** The shorter side. */
  readonly unit: number;
  readonly palette: Palette;
  readonly dice: Dice;
}

/** Returns SVG elements, back to front, that cover the whole scene. */
export type Style = (scene: Scene) => string[];

export type Point = readonly [x: number, y: number];

/** A template tag that takes only numbers, and rounds them so that last-digit float differences cannot show. */
export function svg(markup: TemplateStringsArray, ...numbers: number[]): string {
  return String.raw(markup, ...numbers.map((value) => value.toFixed(2)));
}

function hex(colour: Colour): string {
  return `#${colour.toString(16).padStart(6, "0")}`;
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

export function fill(outline: string, colour: Colour, opacity = 1): string {
  return `<path d="${outline}" fill="${hex(colour)}" ${svg`fill-opacity="${opacity}"`}/>`;
}

export function stroke(outline: string, colour: Colour, thickness: number): string {
  const pen = svg`stroke-width="${thickness}" stroke-linecap="round"`;
  return `<path d="${outline}" fill="none" stroke="${hex(colour)}" ${pen}/>`;
}

/** Fills an outline with a gradient from its top to its bottom. */
export function fade(outline: string, top: Colour, bottom: Colour): string {
  const id = `fade-${top}-${bottom}`;
  const stops = `<stop stop-color="${hex(top)}"/><stop offset="1" stop-color="${hex(bottom)}"/>`;
  return `<linearGradient id="${id}" x2="0" y2="1">${stops}</linearGradient><path d="${outline}" fill="url(#${id})"/>`;
}

export function rectangle(x: number, y: number, width: number, height: number): string {
  return svg`M${x} ${y}h${width}v${height}h${-width}z`;
}

export function circle([x, y]: Point, r: number): string {
  return svg`M${x - r} ${y}A${r} ${r} 0 0 1 ${x} ${y - r}A${r} ${r} 0 0 1 ${x + r} ${y}`.concat(
    svg`A${r} ${r} 0 0 1 ${x} ${y + r}A${r} ${r} 0 0 1 ${x - r} ${y}z`,
  );
}

/** A line across the scene, starting and ending just outside it. */
export function curve({ width }: Scene, heightAt: (x: number) => number): string {
  const steps = 240;
  const points = times(steps + 9, (step) => ((step - 4) / steps) * width).map((x) => svg`${x} ${heightAt(x)}`);
  return `M${points.join(" ")}`;
}

/** Everything under a curve. */
export function below(scene: Scene, heightAt: (x: number) => number): string {
  return curve(scene, heightAt) + svg`V${scene.height + 1}H${-1}z`;
}

/** A smooth, irregular wave between about -1 and 1. More octaves make it more rugged. */
export function wave(dice: Dice, wavelength: number, octaves: number): (x: number) => number {
  const parts = times(octaves, (octave) => ({
    frequency: (2 * Math.PI * 2.1 ** octave * dice.between(0.85, 1.15)) / wavelength,
    phase: dice.between(0, 2 * Math.PI),
    weight: 0.7 * 0.42 ** octave,
  }));
  return (x) => parts.reduce((sum, { frequency, phase, weight }) => sum + weight * Math.sin(x * frequency + phase), 0);
}
