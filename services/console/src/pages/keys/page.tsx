import { type CreatedKey, KeyInfo, type ModelList, Tenant, TenantList } from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import { request } from "../../api.ts";
import { budgetText, money } from "../../format.ts";
import { useKeys, useModels, useTenants } from "../../live.ts";
import { Card, Check, Loaded, Page } from "../../parts/basics.tsx";
import { BudgetFields, budgetIn, changesIn, FormDialog } from "../../parts/forms.tsx";
import { t } from "../../words/index.ts";
import { KeyDialog } from "./key-dialog.tsx";
import { mergeBudget } from "./merge.ts";
import { NewKeyDialog } from "./new-key-dialog.tsx";

export function KeysPage(): ReactNode {
  const keys = useKeys();
  const tenants = useTenants();
  const [isCreating, setCreating] = useState(false);
  const [created, setCreated] = useState<CreatedKey>();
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
            <Loaded from={keys}>
              {({ keys }) =>
                keys.length === 0 ? (
                  <p className="card empty">{t.noKeys}</p>
                ) : (
                  <ul className="card">
                    {keys.map((info) => (
                      <KeyRow key={info.id} info={info} models={models} />
                    ))}
                  </ul>
                )
              }
            </Loaded>
            {tenants.length > 0 && (
              <Card title={t.tenants}>
                <ul>
                  {tenants.map((tenant) => (
                    <TenantRow key={tenant.name} tenant={tenant} currency={models.currency} />
                  ))}
                </ul>
              </Card>
            )}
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

function TenantRow({ tenant: { name, budget }, currency }: { tenant: Tenant; currency: string }): ReactNode {
  const [shown, setShown] = useState<Pick<Tenant, "budget">>();
  async function save(form: FormData): Promise<void> {
    const { budget: typed } = changesIn({ budget: budgetIn(form) }, shown ?? {});
    if (typed === undefined) return;
    const current = (await request("GET", "admin/tenants", TenantList)).tenants.find((each) => each.name === name);
    const merged = mergeBudget(typed, shown?.budget, current?.budget);
    await request("PUT", `admin/tenants/${encodeURIComponent(name)}`, Tenant, { budget: merged });
  }
  return (
    <li className="row">
      <div className="grow">
        <strong>{name}</strong>
        <p className="muted">{budget ? budgetText(budget, currency) : t.noLimit}</p>
      </div>
      <button onClick={() => setShown({ budget })}>{t.budget}</button>
      {shown && (
        <FormDialog title={name} hint={t.amountsIn(currency)} onSubmit={save} onClose={() => setShown(undefined)}>
          <BudgetFields budget={shown.budget} />
        </FormDialog>
      )}
    </li>
  );
}
