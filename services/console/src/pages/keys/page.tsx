import { Fragment, type ReactNode, useState } from "react";
import { allOf, useKeys, useModels, useTenants } from "../../live.ts";
import { Loading, Page } from "../../parts/basics.tsx";
import { openDialog } from "../../parts/dialog.tsx";
import { Input } from "../../parts/fields.tsx";
import { List, Row } from "../../parts/lists.tsx";
import { t } from "../../words/index.ts";
import { KeyDialog } from "./key-dialog.tsx";
import { KeyRow } from "./key-row.tsx";
import { TenantRow } from "./tenant-row.tsx";

const ROWS_PER_PAGE = 20;

const fold = (text: string): string => text.normalize("NFKC").toLowerCase();

function Paged({ children, ...list }: { title?: string; none: string; children: ReactNode[] }): ReactNode {
  const [from, setFrom] = useState(0);
  const to = Math.min(from + ROWS_PER_PAGE, children.length);
  return (
    <List {...list}>
      {children.slice(from, to)}
      {children.length > ROWS_PER_PAGE && (
        <Row note={`${from + 1}–${to} / ${children.length}`}>
          <button disabled={from === 0} onClick={() => setFrom(from - ROWS_PER_PAGE)}>
            {t.previous}
          </button>
          <button disabled={to === children.length} onClick={() => setFrom(to)}>
            {t.next}
          </button>
        </Row>
      )}
    </List>
  );
}

export function KeysPage(): ReactNode {
  const live = allOf({ list: useKeys(), models: useModels() });
  const { list, models } = live.data ?? {};
  const [search, setSearch] = useState("");
  const isFound = (...texts: string[]): boolean => fold(texts.join(" ")).includes(fold(search).trim());
  const keys = list?.keys.filter(({ name, tenant, hint, id }) => isFound(name, tenant, hint, id)) ?? [];
  const tenants = useTenants().filter(({ name }) => isFound(name));
  const create = models && (
    <button className="primary" onClick={() => openDialog(<KeyDialog models={models} />)}>
      {t.newKey}
    </button>
  );
  return (
    <Page title={t.pages.keys} tools={create}>
      <Input label={t.search} type="search" placeholder={t.keySearchHint} value={search} onValue={setSearch} />
      <Loading of={live} />
      {models && (
        <Fragment key={search}>
          <Paged none={search ? t.nothingFound : t.noKeys}>
            {keys.map((info) => (
              <KeyRow key={info.id} info={info} models={models} />
            ))}
          </Paged>
          <Paged title={t.tenants} none={t.nothingFound}>
            {tenants.map((tenant) => (
              <TenantRow key={tenant.name} tenant={tenant} currency={models.currency} />
            ))}
          </Paged>
        </Fragment>
      )}
    </Page>
  );
}
