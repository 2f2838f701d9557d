/** A file's text. Vitest understands the suffix, and `scripts/build.js` teaches it to esbuild. */
declare module "*?raw" {
  const text: string;
  export default text;
}
