// Which way imports may point, as ESLint rules.

const PACKAGES = {
  contracts: [],
  media: [],
  net: [],
  redis: [],
  storage: [],
  client: ["contracts"],
  input: ["contracts"],
  config: ["contracts", "input", "net"],
  manuscript: ["contracts", "input"],
  access: ["contracts", "redis"],
  queue: ["contracts", "redis"],
  ledger: ["contracts", "redis"],
  providers: ["config", "contracts", "input", "manuscript/speech", "media", "net"],
  catalogue: ["config", "contracts", "input", "media", "providers"],
  publishing: ["catalogue", "contracts", "net", "redis", "storage"],
  kinds: ["catalogue", "contracts", "manuscript", "media", "storage"],
};

const packagesBut = (...barred) => Object.keys(PACKAGES).filter((name) => !barred.includes(name));

const SERVICES = {
  api: packagesBut("client", "config", "input"),
  worker: packagesBut("client", "config", "input"),
  server: [...packagesBut("client"), "api", "worker"],
  console: ["contracts", "kinds/views"],
  cli: [...packagesBut("kinds", "ledger", "publishing", "queue"), "api/mcp-server", "server"],
};

const IMPORTS = ":matches(ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration)";

/** A selector's pattern cannot hold a bare slash. */
const bar = (pattern, message) => ({
  selector: `${IMPORTS}[source.value=/${pattern.replaceAll("/", "\\x2F")}/]`,
  message,
});

const NO_SIBLING = "^[.][.]/[^./]+/";

const namesAKind = {
  selector:
    ":matches(BinaryExpression[operator=/^[!=]==$/], SwitchCase) > Literal[value=/^(speech|dialogue|image|tts)$/]",
  message: "Ask KINDS or MEDIUMS, not which kind or medium this is.",
};

/** Further rules for some of a workspace's files. */
const INNER_RULES = {
  // Each floor of the API imports only those below it: fronts, http, operations, admission, context.
  api: [
    ["fronts/*/*.ts", bar("^[.][.]/[^.]", "No front imports another. What two share goes in http/ or operations/.")],
    ["http/*.ts", bar("/fronts/", "http/ serves every front, and knows none.")],
    ["operations/**/*.ts", bar("^express|/(fronts|http)/", "An operation serves every front, so it knows no HTTP.")],
    ["admission/*.ts", bar("^express|/(fronts|http|operations)/", "Admission knows nothing of the floors above it.")],
    ["context/*.ts", bar("^[.][.]/", "The context is the lowest floor.")],
  ],
  providers: [
    ["vendors/*/*.ts", bar(NO_SIBLING, "No vendor imports another. What two share goes in http/ or upstreams/.")],
  ],
  kinds: [
    ["kinds/*/*.ts", bar(NO_SIBLING, "No kind imports another. What two share belongs to their medium.")],
    [
      "kinds/*/view.ts",
      {
        selector: "ImportDeclaration[importKind=value]",
        message: "A view runs in the browser, so it imports only types.",
      },
    ],
  ],
};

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
  if (["api", "worker", "ledger"].includes(name)) barred.push(namesAKind);
  const configs = [
    { files: [`${folder}/${name}/src/**/*.{ts,tsx}`], rules: { "no-restricted-syntax": ["error", ...barred] } },
  ];
  const inner = (INNER_RULES[name] ?? []).map(([files, rule]) => ({
    files: [`${folder}/${name}/src/${files}`],
    rules: { "no-restricted-syntax": ["error", ...barred, rule] },
  }));
  return [...configs, ...inner];
}

export const importRules = Object.entries({ packages: PACKAGES, services: SERVICES }).flatMap(([folder, workspaces]) =>
  Object.entries(workspaces).flatMap(([name, allowed]) => rulesFor(folder, name, allowed)),
);
