export type Layer = "capability" | "call" | "tools" | "receipt";

/** One line of the report. A check that depends on a broken one is skipped, so that one cause names one layer. */
export interface Check {
  layer: Layer;
  name: string;
  status: "ok" | "warning" | "fault" | "skipped";
  /** For a fault or a warning, with the remedy. */
  message: string;
}

/** The ways in which one check can come out. */
export function outcomes(layer: Layer, name: string): Record<Check["status"], (message: string) => Check> {
  const as =
    (status: Check["status"]) =>
    (message: string): Check => ({ layer, name, status, message });
  return { ok: as("ok"), warning: as("warning"), fault: as("fault"), skipped: as("skipped") };
}

export const isFault = ({ status }: Check): boolean => status === "fault";

export const waitsFor = ({ layer, name }: Check): string => `Waits for ${layer}: ${name}.`;
