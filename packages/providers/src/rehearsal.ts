/** Shows what a call would send, by giving its adapter a connection that leads nowhere. */
import type { Order } from "@onetake/contracts";
import type { HttpRequest } from "@onetake/net";
import type { Attempt, Generation } from "./adapter.ts";
import type { Template } from "./templates/template.ts";

export const MASK = "***";

/** A secret may also have been written into the catalogue as it is. */
const SECRET_NAME = String.raw`[\w-]*(?:auth|cookie|key|token|secret|pass)[\w-]*`;
const SECRET_HEADER = new RegExp(SECRET_NAME);
const SECRET_FIELD = new RegExp(String.raw`(?<=(?:^|[?&])${SECRET_NAME}=)[^&\s]+|(?<="${SECRET_NAME}":")[^"]+`, "gi");

export async function rehearse({ send, show }: Generation<Order>, order: Order, template?: Template): Promise<string> {
  let shown = "";
  const attempt: Attempt = {
    deadline: Date.now(),
    idempotencyKey: "JOB_ID.0.1",
    clientRequestId: "JOB_ID.1.1",
    template,
    isDryRun: true,
    connection: {
      exchange(request) {
        shown = describe(request, template?.sample?.bytes);
        return Promise.resolve({ kind: "never_sent", reason: "it was only shown", blocked: false });
      },
    },
  };
  if (show) return show(order, attempt);
  await send(order, attempt);
  return shown;
}

const masked = (text: string): string => text.replace(SECRET_FIELD, MASK);

function describe({ method, url, headers = {}, body = "" }: HttpRequest, sample?: Buffer): string {
  const lines = Object.entries(headers).map(
    ([name, value]) => `${name}: ${SECRET_HEADER.test(name.toLowerCase()) && !value.includes(MASK) ? MASK : value}`,
  );
  let content = Buffer.from(body).toString("latin1");
  for (const encoding of ["latin1", "base64"] as const)
    if (sample) content = content.replaceAll(sample.toString(encoding), `(the sample's ${sample.length} bytes)`);
  return [
    `${method} ${masked(url.origin + url.pathname + url.search)}`,
    ...lines,
    "",
    masked(Buffer.from(content, "latin1").toString()),
  ]
    .join("\n")
    .trimEnd();
}
