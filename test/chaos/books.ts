import { ADMIN_KEY, Http } from "../support/http.ts";

const micros = (amount: number) => Math.round(amount * 1e6);

/** Abandons the uncertain jobs, so that all have ended, and compares usage with the receipts. In millionths. */
export async function checkBooks(url: string) {
  const admin = new Http(url, ADMIN_KEY);
  async function listAll(query: string) {
    const jobs = [];
    for (let cursor = ""; cursor !== null;) {
      const { body } = await admin.get(`/v1/admin/jobs?limit=200&${query}&cursor=${cursor}`);
      jobs.push(...body.jobs);
      cursor = body.nextCursor;
    }
    return jobs;
  }
  for (const { id } of await listAll("status=Uncertain"))
    await admin.post(`/v1/jobs/${id}/recover`, { action: "abandon" });

  const jobs = await listAll("");
  const { total } = (await admin.get(`/v1/usage?from=${jobs.at(-1).createdAt.slice(0, 10)}`)).body;
  const charged = jobs.reduce((sum, { cost }) => sum + micros(cost.charged), 0);
  return { usageGap: Math.abs(micros(total.charged) - charged), reserved: Math.abs(micros(total.reserved)) };
}
