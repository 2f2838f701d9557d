import { type Allowance, isBlank } from "../grid.ts";
import type { Header } from "../table.ts";
import type { Worksheet } from "./worksheet.ts";

/** Gives a merged cell's value to each row that it spans. Returns what is in doubt, by the row's index. */
export function spreadMerges({ grid, merges }: Worksheet, header: Header, allowance: Allowance): Map<number, string> {
  const { columns } = header;
  const below = merges.filter(({ top }) => top > header.index);
  const values = below.map(({ top, left }) => grid[top]?.[left]);
  const eachRow = (top: number, bottom: number, act: (cells: unknown[], index: number) => void): void => {
    for (let index = top; index <= Math.min(bottom, grid.length - 1); index++) {
      allowance.spend(undefined);
      const cells = grid[index];
      if (cells) act(cells, index);
    }
  };

  // Some programs keep the old values of the cells that a merge covers.
  for (const { top, left, bottom, right } of below) {
    eachRow(top, bottom, (cells, index) => {
      for (let at = index === top ? left + 1 : left; at <= Math.min(right, cells.length - 1); at++) {
        if (cells[at] !== undefined) cells[at] = undefined;
      }
    });
  }
  // A row with nothing of its own is only the lower part of a tall row, or an empty one.
  const isOwnRow = grid.map((cells) => cells.some((cell, at) => columns[at] && !isBlank(cell)));

  const doubts = new Map<number, string>();
  for (const [which, { range, top, left, bottom, right }] of below.entries()) {
    const value = values[which];
    if (value === undefined) continue;
    const spanned = columns.slice(left, right + 1).filter(Boolean);
    const isSquareSize = spanned.length === 2 && spanned.includes("width") && spanned.includes("height");
    const targets = isSquareSize ? [columns.indexOf("width"), columns.indexOf("height")] : [left];
    eachRow(top, bottom, (cells, index) => {
      if (!isOwnRow[index]) return;
      if (index > top) allowance.spend(value);
      for (const at of targets) cells[at] = value;
      if (isSquareSize || spanned.length <= (columns[left] ? 1 : 0)) return;
      doubts.set(index, `${range} is one cell across ${spanned.join(" and ")}. Unmerge it, or hide the row.`);
    });
  }
  return doubts;
}
