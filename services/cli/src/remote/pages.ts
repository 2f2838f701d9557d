import { LIMITS } from "@onetake/contracts";

/** Reads a list from its first page to its last. */
export async function* pagesOf<Page extends { nextCursor: string | null }>(
  read: (place: { cursor?: string; limit: number }) => Promise<Page>,
): AsyncGenerator<Page> {
  for (let cursor: string | null | undefined; cursor !== null;) {
    const page: Page = await read({ cursor, limit: LIMITS.pageSize });
    yield page;
    cursor = page.nextCursor;
  }
}
