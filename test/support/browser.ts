import { chromium } from "playwright-core";
import { findChromium } from "../../scripts/test-programs.js";

export function launchBrowser() {
  const executablePath = findChromium();
  if (!executablePath) throw new Error("These tests need Chromium. Put it on the PATH, or set CHROMIUM to its file.");
  return chromium.launch({ executablePath, args: ["--disable-quic", "--autoplay-policy=no-user-gesture-required"] });
}
