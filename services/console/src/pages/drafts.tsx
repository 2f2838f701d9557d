import { DraftList } from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import { useLive } from "../live.ts";
import { Loading, Page } from "../parts/basics.tsx";
import { DraftRow } from "../parts/draft-row.tsx";
import { List } from "../parts/lists.tsx";
import { t } from "../words/index.ts";

/** One more is asked for, to learn whether there is another page. */
const PAGE_SIZE = 20;

export function DraftsPage(): ReactNode {
  const [offset, setOffset] = useState(0);
  const list = useLive("admin/drafts", DraftList, { limit: `${PAGE_SIZE + 1}`, offset: `${offset}` });
  const drafts = list.data?.drafts ?? [];
  return (
    <Page title={t.pages.drafts} hint={t.drafts.hint}>
      <Loading of={list} />
      <List none={list.data && t.drafts.none}>
        {drafts.slice(0, PAGE_SIZE).map((draft) => (
          <DraftRow key={draft.id} draft={draft} />
        ))}
      </List>
      <div className="buttons end">
        {offset > 0 && <button onClick={() => setOffset(offset - PAGE_SIZE)}>{t.newer}</button>}
        {drafts.length > PAGE_SIZE && <button onClick={() => setOffset(offset + PAGE_SIZE)}>{t.older}</button>}
      </div>
    </Page>
  );
}
