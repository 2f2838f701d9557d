/* global SwaggerUIBundle, document */
const service = new URL("..", document.currentScript.src);

/** A stranger is not told the catalogue's voices, so the examples get them once a key has been entered. */
async function nameVoices({ specActions, specSelectors }, key) {
  const reply = await fetch(new URL("v1/models", service), { headers: { authorization: `Bearer ${key}` } });
  const [first, second = first] = (await reply.json()).voices ?? [];
  const voices = { '"narrator"': first, '"guest"': second };
  const named = (example) => JSON.stringify(voices[example].id);
  if (first) specActions.updateSpec(specSelectors.specStr().replace(/"narrator"|"guest"/g, named));
}

const authorize = (original, system) => (entered) => {
  void nameVoices(system, Object.values(entered)[0].value);
  return original(entered);
};

SwaggerUIBundle({
  url: new URL("openapi.json", service).href,
  dom_id: "#docs",
  // Otherwise the page would send our address to swagger.io.
  validatorUrl: null,
  plugins: [() => ({ statePlugins: { auth: { wrapActions: { authorize } } } })],
});
