// Which way imports may point, as ESLint rules. docs/architecture.md draws the same.

const PACKAGES = {
  contracts: [],
  media: [],
  net: [],
  storage: [],
  client: ["contracts"],
  config: ["contracts", "net"],
  ledger: ["contracts"],
  providers: ["config", "contracts", "media", "net"],
  queue: ["contracts", "ledger"],
};

const SERVICES = {
  api: ["contracts", "ledger", "net", "providers", "queue", "storage"],
  worker: ["contracts", "ledger", "media", "net", "providers", "queue", "storage"],
  console: ["contracts"],
  cli: [...Object.keys(PACKAGES), "api", "worker"],
};

const IMPORTS = ":matches(ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration)";

/** A selector's pattern cannot hold a bare slash. */
const bar = (pattern, message) => ({
  selector: `${IMPORTS}[source.value=/${pattern.replaceAll("/", "\\x2F")}/]`,
  message,
});

function rulesFor(folder, name, allowed) {
  const barred = [
    bar(
      `^@onetake/(?!(${allowed.join("|")})(/|$))`,
      `${name} may import only these workspaces: ${allowed.join(", ") || "none"}.`,
    ),
    bar("^[.].*/src/", "Import another workspace by its name."),
  ];
  if (name !== "queue") barred.push(bar("^bullmq", "Only queue knows BullMQ."));
  if (name !== "api") barred.push(bar("^express", "Only api knows Express."));
  if (name === "contracts") barred.push(bar("^node:", "contracts does no I/O, and runs in browsers too."));
  const configs = [
    { files: [`${folder}/${name}/src/**/*.{ts,tsx}`], rules: { "no-restricted-syntax": ["error", ...barred] } },
  ];
  if (name !== "api") return configs;
  const http = bar("^express|/http/", "Admission serves REST, batches and tools alike, so it knows nothing of HTTP.");
  return [
    ...configs,
    { files: ["services/api/src/admission/*.ts"], rules: { "no-restricted-syntax": ["error", ...barred, http] } },
  ];
}

export const importRules = Object.entries({ packages: PACKAGES, services: SERVICES }).flatMap(([folder, workspaces]) =>
  Object.entries(workspaces).flatMap(([name, allowed]) => rulesFor(folder, name, allowed)),
);
