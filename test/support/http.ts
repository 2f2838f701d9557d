export const ADMIN_KEY = "admin-key-for-tests-0123456789";

/** A small client that shows statuses and headers as they are. */
export class Http {
  constructor(
    readonly url: string,
    readonly key?: string,
  ) {}

  async request(method: string, path: string, body?: unknown, headers: Record<string, string> = {}) {
    const response = await fetch(this.url + path, {
      method,
      headers: { ...(this.key && { authorization: `Bearer ${this.key}` }), ...headers },
      body: body === undefined || typeof body === "string" || body instanceof Buffer ? body : JSON.stringify(body),
      redirect: "manual",
    });
    const text = await response.text();
    const isJson = response.headers.get("content-type")?.includes("json");
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  }

  get = (path: string, headers?: Record<string, string>) => this.request("GET", path, undefined, headers);
  post = (path: string, body?: unknown, headers?: Record<string, string>) => this.request("POST", path, body, headers);

  /** Confirms a job and gives its first receipt. */
  async submit(kind: string, body: Record<string, unknown>, headers?: Record<string, string>) {
    const requestId = body.requestId ?? crypto.randomUUID();
    const reply = await this.post(`/v1/jobs/${kind}`, { ...body, requestId, confirmExecution: requestId }, headers);
    if (reply.status >= 300) throw new Error(`${reply.status}: ${reply.body.detail}`);
    return reply.body;
  }

  /** Confirms a job and gives its receipt once it has left `Pending`. */
  run = (kind: string, body: Record<string, unknown>) => this.submit(kind, body, { prefer: "wait=60" });
  job = async (id: string) => (await this.get(`/v1/jobs/${id}`)).body;
  settled = async (id: string) => (await this.get(`/v1/jobs/${id}`, { prefer: "wait=60" })).body;

  /** Waits through any listening and looking as well. */
  final = async (id: string) => (await this.get(`/v1/jobs/${id}`, { prefer: "wait=60, settled" })).body;

  async events(id: string, type?: string) {
    const { events } = (await this.get(`/v1/jobs/${id}/events`)).body;
    return events.filter((event) => !type || event.type === type);
  }
}

/** A client with a new key, by default of a new tenant. */
export async function newCaller(url: string, details: Record<string, unknown> = {}) {
  const { body } = await new Http(url, ADMIN_KEY).post("/v1/admin/keys", {
    tenant: crypto.randomUUID(),
    name: "test",
    ...details,
  });
  if (!body.key) throw new Error(body.detail);
  return Object.assign(new Http(url, body.key), { keyId: body.id, tenant: body.tenant });
}

export async function download(url: string) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`The download answered ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}

export const times = <T>(count: number, make: (index: number) => T) =>
  Promise.all(Array.from({ length: count }, (_, index) => make(index)));
