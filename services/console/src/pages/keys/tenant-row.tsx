import { type Budget, Customer, RefusalList, Tenant, TenantList } from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import useSWR from "swr";
import { request } from "../../api.ts";
import { budgetText, moment } from "../../format.ts";
import { useKeyName, useLive } from "../../live.ts";
import { Loaded } from "../../parts/basics.tsx";
import { Dialog, DialogButtons } from "../../parts/dialog.tsx";
import { Check, Input } from "../../parts/fields.tsx";
import { BudgetFields, budgetIn, changesIn, FormDialog, textIn } from "../../parts/forms.tsx";
import { useOnceTyped } from "../../view-state.ts";
import { t } from "../../words/index.ts";
import { mergeBudget } from "./merge.ts";

interface Props {
  tenant: Tenant;
  currency: string;
  onClose: () => void;
}

const pathOf = ({ name }: Tenant): string => `admin/tenants/${encodeURIComponent(name)}`;

function BudgetDialog({ tenant, currency, onClose, field }: Props & { field: "budget" | "customerBudget" }): ReactNode {
  const [shown] = useState<Budget | null>(tenant[field]);
  async function save(form: FormData): Promise<void> {
    const { budget: typed } = changesIn({ budget: budgetIn(form) }, { budget: shown });
    if (typed === undefined) return;
    const current = (await request("GET", "admin/tenants", TenantList)).tenants.find(
      ({ name }) => name === tenant.name,
    );
    await request("PUT", pathOf(tenant), Tenant, { [field]: mergeBudget(typed, shown, current?.[field]) });
  }
  return (
    <FormDialog
      title={`${tenant.name} · ${t.tenantParts[field]}`}
      hint={t.amountsIn(currency)}
      onSubmit={save}
      onClose={onClose}
    >
      <BudgetFields budget={shown} />
    </FormDialog>
  );
}

function CustomerDialog({ tenant, currency, onClose }: Props): ReactNode {
  const [id, setId] = useState("");
  const path = `${pathOf(tenant)}/customers/${encodeURIComponent(useOnceTyped(id))}`;
  const { data } = useSWR(id && path, () => request("GET", path, Customer));
  const shown = data?.id === id ? data : undefined;
  const save = (form: FormData): unknown =>
    shown &&
    request(
      "PUT",
      path,
      Customer,
      changesIn({ budget: budgetIn(form), enabled: form.has("enabled") }, { ...shown, enabled: shown.enabled || null }),
    );
  return (
    <FormDialog
      title={`${tenant.name} · ${t.tenantParts.customer}`}
      hint={`${t.customerHint} ${t.amountsIn(currency)}`}
      onSubmit={async (form) => await save(form)}
      onClose={onClose}
    >
      <Input label={t.customer} required value={id} onValue={setId} />
      {shown && (
        <div key={id} className="stack">
          <BudgetFields budget={shown.budget} />
          <Check label={t.customerIsOn} name="enabled" defaultChecked={shown.enabled} />
        </div>
      )}
    </FormDialog>
  );
}

function WebhookDialog({ tenant, onClose }: Props): ReactNode {
  const save = (form: FormData): Promise<Tenant> =>
    request("PUT", pathOf(tenant), Tenant, { webhookUrl: textIn(form, "url").trim() || null });
  return (
    <FormDialog
      title={`${tenant.name} · ${t.tenantParts.webhook}`}
      hint={t.tenantWebhookHint}
      onSubmit={save}
      onClose={onClose}
    >
      <Input label="URL" type="url" name="url" defaultValue={tenant.webhookUrl ?? ""} />
    </FormDialog>
  );
}

function RefusalsDialog({ tenant, onClose }: Props): ReactNode {
  const keyName = useKeyName();
  return (
    <Dialog title={`${tenant.name} · ${t.tenantParts.refusals}`} onClose={onClose}>
      <Loaded from={useLive(`${pathOf(tenant)}/refusals`, RefusalList)}>
        {({ refusals }) => (
          <ul className="stack">
            {refusals.length === 0 && <li className="empty">{t.noRefusals}</li>}
            {refusals.map(({ at, keyId, requestId, customer, status, code, budget, fields = [] }, place) => (
              <li key={place}>
                {[`${status} ${t.translated?.problems[code] ?? code}`, budget && t.budgetOwners[budget], ...fields]
                  .filter(Boolean)
                  .join(" · ")}
                <p className="muted words">
                  {[moment(at), keyName(keyId), customer, requestId].filter(Boolean).join(" · ")}
                </p>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      <DialogButtons />
    </Dialog>
  );
}

const DIALOGS = {
  budget: (props: Props) => <BudgetDialog {...props} field="budget" />,
  customerBudget: (props: Props) => <BudgetDialog {...props} field="customerBudget" />,
  customer: CustomerDialog,
  webhook: WebhookDialog,
  refusals: RefusalsDialog,
};
type Part = keyof typeof DIALOGS;

export function TenantRow({ tenant, currency }: Omit<Props, "onClose">): ReactNode {
  const [open, setOpen] = useState<Part>();
  const { name, budget, customerBudget, webhookUrl } = tenant;
  const facts = [
    budget ? budgetText(budget, currency) : t.noLimit,
    customerBudget && t.labelled(t.tenantParts.customerBudget, budgetText(customerBudget, currency)),
    webhookUrl && new URL(webhookUrl).host,
  ];
  const Open = open && DIALOGS[open];
  return (
    <li className="row wrapping">
      <div className="grow">
        <strong>{name}</strong>
        <p className="muted">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      <div className="buttons">
        {(Object.keys(DIALOGS) as Part[]).map((part) => (
          <button key={part} onClick={() => setOpen(part)}>
            {t.tenantParts[part]}
          </button>
        ))}
      </div>
      {Open && <Open {...{ tenant, currency }} onClose={() => setOpen(undefined)} />}
    </li>
  );
}
