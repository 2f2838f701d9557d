/** Money is counted in whole millionths of the currency, so that sums are exact. */
export type Micros = number;

export const toMicros = (amount: number): Micros => Math.round(amount * 1e6);
export const fromMicros = (micros: Micros): number => micros / 1e6;
