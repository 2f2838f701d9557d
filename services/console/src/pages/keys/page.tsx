import { type CreatedKey, KeyInfo, type ModelList } from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import { request } from "../../api.ts";
import { budgetText, money } from "../../format.ts";
import { useKeys, useModels, useTenants } from "../../live.ts";
import { Card, Loaded, Page } from "../../parts/basics.tsx";
import { Check, Input } from "../../parts/fields.tsx";
import { FormDialog } from "../../parts/forms.tsx";
import { t } from "../../words/index.ts";
import { KeyDialog } from "./key-dialog.tsx";
import { NewKeyDialog } from "./new-key-dialog.tsx";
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
  const [isCreating, setCreating] = useState(false);
  const [created, setCreated] = useState<CreatedKey>();
  const [search, setSearch] = useState("");
  const isFound = (...texts: string[]): boolean => fold(texts.join(" ")).includes(fold(search).trim());
  return (
    <Page
      title={t.pages.keys}
      tools={
        <button className="primary" onClick={() => setCreating(true)}>
          {t.newKey}
        </button>
      }
    >
      <Loaded from={useModels()}>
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
            {isCreating && (
              <KeyDialog models={models} tenants={tenants} onCreate={setCreated} onClose={() => setCreating(false)} />
            )}
          </>
        )}
      </Loaded>
      {created && !isCreating && <NewKeyDialog created={created} onClose={() => setCreated(undefined)} />}
    </Page>
  );
}

function rulesOf(
  { budget, maxCostPerJob, approveAbove, review, kinds, voices, imageModels }: KeyInfo,
  currency: string,
): string[] {
  const list = (label: string, names?: string[] | null): string | undefined =>
    names ? t.labelled(label, names.join(", ") || "–") : undefined;
  return [
    budget && budgetText(budget, currency),
    typeof maxCostPerJob === "number" && `${t.maxCostPerJob} ${money(maxCostPerJob, currency)}`,
    typeof approveAbove === "number" && `${t.approveAbove} ${money(approveAbove, currency)}`,
    review && t.review,
    list(
      t.jobKinds,
      kinds?.map((kind) => t.kinds[kind]),
    ),
    list(t.voices, voices),
    list(t.imageModels, imageModels),
  ].filter((rule) => typeof rule === "string");
}

function KeyRow({ info, models }: { info: KeyInfo; models: ModelList }): ReactNode {
  const [dialog, setDialog] = useState<"edit" | "revoke">();
  const close = (): void => setDialog(undefined);
  return (
    <li className="row wrapping">
      <div className="grow">
        <p>
          <strong>{info.name}</strong>{" "}
          <span className="muted">
            {info.tenant} · <code>{info.hint}</code>
          </span>
        </p>
        <p className="badges">
          {rulesOf(info, models.currency).map((rule) => (
            <span key={rule} className="badge">
              {rule}
            </span>
          ))}
        </p>
      </div>
      {info.revokedAt ? (
        <span className="badge Failed">{t.revoked}</span>
      ) : (
        <div className="buttons">
          <button onClick={() => setDialog("edit")}>{t.edit}</button>
          <button onClick={() => setDialog("revoke")}>{t.revoke}</button>
        </div>
      )}
      {dialog === "edit" && <KeyDialog existing={info} models={models} onClose={close} />}
      {dialog === "revoke" && (
        <FormDialog
          title={`${t.revoke} ${info.name}`}
          hint={t.revokeHint}
          verb={t.revoke}
          onSubmit={(form) => request("DELETE", `admin/keys/${info.id}?keepJobs=${form.has("keepJobs")}`, KeyInfo)}
          onClose={close}
        >
          <Check label={t.keepJobs} name="keepJobs" />
        </FormDialog>
      )}
    </li>
  );
}
