import { KeyInfo, type ModelList } from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import { request } from "../../api.ts";
import { budgetText, money } from "../../format.ts";
import { useKeys, useModels, useTenants } from "../../live.ts";
import { Badges, Card, Loaded, Page } from "../../parts/basics.tsx";
import { openDialog } from "../../parts/dialog.tsx";
import { Check, Input } from "../../parts/fields.tsx";
import { FormDialog } from "../../parts/forms.tsx";
import { t } from "../../words/index.ts";
import { choiceName, LIST_LABELS } from "./allow-list.tsx";
import { KeyDialog } from "./key-dialog.tsx";
import { TenantRow } from "./tenant-row.tsx";

const ROWS_PER_PAGE = 20;

const fold = (text: string): string => text.normalize("NFKC").toLowerCase();

function Paged<Row>({
  rows,
  none,
  children,
}: {
  rows: Row[];
  none: string;
  children: (row: Row) => ReactNode;
}): ReactNode {
  const [from, setFrom] = useState(0);
  const to = Math.min(from + ROWS_PER_PAGE, rows.length);
  return (
    <ul>
      {rows.length === 0 && <li className="empty">{none}</li>}
      {rows.slice(from, to).map(children)}
      {rows.length > ROWS_PER_PAGE && (
        <li className="row">
          <span className="muted grow">{`${from + 1}–${to} / ${rows.length}`}</span>
          <button disabled={from === 0} onClick={() => setFrom(from - ROWS_PER_PAGE)}>
            {t.previous}
          </button>
          <button disabled={to === rows.length} onClick={() => setFrom(to)}>
            {t.next}
          </button>
        </li>
      )}
    </ul>
  );
}

export function KeysPage(): ReactNode {
  const keys = useKeys();
  const tenants = useTenants();
  const models = useModels();
  const [search, setSearch] = useState("");
  const isFound = (...texts: string[]): boolean => fold(texts.join(" ")).includes(fold(search).trim());
  const create = (
    <button
      className="primary"
      disabled={!models.data}
      onClick={() => models.data && openDialog(<KeyDialog models={models.data} />)}
    >
      {t.newKey}
    </button>
  );
  return (
    <Page title={t.pages.keys} tools={create}>
      <Loaded from={models}>
        {(models) => (
          <>
            <Input label={t.search} type="search" placeholder={t.keySearchHint} value={search} onValue={setSearch} />
            <Loaded from={keys}>
              {({ keys }) => (
                <div className="card">
                  <Paged
                    key={search}
                    rows={keys.filter(({ name, tenant, hint, id }) => isFound(name, tenant, hint, id))}
                    none={search ? t.nothingFound : t.noKeys}
                  >
                    {(info) => <KeyRow key={info.id} info={info} models={models} />}
                  </Paged>
                </div>
              )}
            </Loaded>
            <Card title={t.tenants}>
              <Paged key={search} rows={tenants.filter(({ name }) => isFound(name))} none={t.nothingFound}>
                {(tenant) => <TenantRow key={tenant.name} tenant={tenant} currency={models.currency} />}
              </Paged>
            </Card>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function rulesOf(info: KeyInfo, currency: string): string[] {
  const { budget, maxCostPerJob, approveAbove, review } = info;
  const list = (name: keyof typeof LIST_LABELS): unknown =>
    info[name] && t.labelled(LIST_LABELS[name], info[name].map((id) => choiceName(name, id)).join(", ") || "–");
  return [
    budget && budgetText(budget, currency),
    typeof maxCostPerJob === "number" && `${t.maxCostPerJob} ${money(maxCostPerJob, currency)}`,
    typeof approveAbove === "number" && `${t.approveAbove} ${money(approveAbove, currency)}`,
    review && t.review,
    list("kinds"),
    list("voices"),
    list("imageModels"),
  ].filter((rule) => typeof rule === "string");
}

function KeyRow({ info, models }: { info: KeyInfo; models: ModelList }): ReactNode {
  return (
    <li className="row wrapping">
      <div className="grow">
        <p>
          <strong>{info.name}</strong>{" "}
          <span className="muted">
            {info.tenant} · <code>{info.hint}</code>
          </span>
        </p>
        <Badges of={rulesOf(info, models.currency)} />
      </div>
      {info.revokedAt ? (
        <span className="badge Failed">{t.revoked}</span>
      ) : (
        <div className="buttons">
          <button onClick={() => openDialog(<KeyDialog existing={info} models={models} />)}>{t.edit}</button>
          <button onClick={() => openDialog(<RevokeDialog {...info} />)}>{t.revoke}</button>
        </div>
      )}
    </li>
  );
}

function RevokeDialog({ id, name }: KeyInfo): ReactNode {
  const revoke = (form: FormData): Promise<KeyInfo> =>
    request("DELETE", `admin/keys/${id}?keepJobs=${form.has("keepJobs")}`, KeyInfo);
  return (
    <FormDialog title={`${t.revoke} ${name}`} hint={t.revokeHint} verb={t.revoke} onSubmit={revoke}>
      <Check label={t.keepJobs} name="keepJobs" />
    </FormDialog>
  );
}
