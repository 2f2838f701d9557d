import { chromium } from "playwright-core";
import { findChromium } from "../../scripts/test-programs.js";

const ARGS = [
  "--disable-quic",
  "--autoplay-policy=no-user-gesture-required",
  // A page lives for seconds, so neither a spare renderer nor optimized code earns back what it costs.
  "--renderer-process-limit=1",
  "--js-flags=--no-turbofan --no-maglev",
];

export function launchBrowser() {
  const executablePath = findChromium();
  if (!executablePath) throw new Error("These tests need Chromium. Put it on the PATH, or set CHROMIUM to its file.");
  return chromium.launch({ executablePath, args: ARGS });
}
