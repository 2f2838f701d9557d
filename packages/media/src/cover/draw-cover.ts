import sharp from "sharp";
import { oneAtATime } from "../picture-threads.ts";
import { cycle, Dice } from "./dice.ts";
import { choosePalette } from "./palettes.ts";
import { type Style, svg } from "./shapes.ts";
import { arcs } from "./styles/arcs.ts";
import { flow } from "./styles/flow.ts";
import { orbits } from "./styles/orbits.ts";
import { ridges } from "./styles/ridges.ts";
import { tide } from "./styles/tide.ts";
import { tiles } from "./styles/tiles.ts";

const STYLES: readonly Style[] = [ridges, tiles, flow, tide, orbits, arcs];

export interface CoverRequest {
  readonly prompt: string;
  readonly seed?: number | undefined;
  /** Which of a job's pictures this is, from 0. */
  readonly variant: number;
  readonly width: number;
  readonly height: number;
}

/** Draws an abstract cover as a PNG. The same request gives the same bytes. */
export const drawCover = (request: CoverRequest): Promise<Buffer> => oneAtATime.drawing(draw, request);

function draw({ prompt, seed, variant, width, height }: CoverRequest): Promise<Buffer> {
  // A job's variants share a palette and take the styles in turn, so they make a set with no two alike.
  const jobDice = new Dice(JSON.stringify([prompt, seed]));
  const style = cycle(STYLES, jobDice.integer(0, STYLES.length - 1) + variant);
  const palette = choosePalette(prompt, jobDice);

  const dice = new Dice(JSON.stringify([prompt, seed, variant]));
  const elements = style({ width, height, unit: Math.min(width, height), palette, dice });
  const root = svg`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">`;
  return sharp(Buffer.from(`${root}${elements.join("")}</svg>`))
    .removeAlpha()
    .png()
    .toBuffer();
}
