import { printable } from "@onetake/contracts";

/** Down to the millionth, so that nothing with a price shows as 0.00. */
export const formatMoney = (amount: number, currency: string): string =>
  `${amount.toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 6 })} ${printable(currency)}`;
