import { Customer, RefusalList, Tenant, TenantList } from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import useSWR from "swr";
import { request } from "../../api.ts";
import { budgetText, dotted, moment } from "../../format.ts";
import { useKeyName, useLive } from "../../live.ts";
import { Loading } from "../../parts/basics.tsx";
import { Dialog, openDialog } from "../../parts/dialog.tsx";
import { Check, Input } from "../../parts/fields.tsx";
import { FormDialog, textIn } from "../../parts/forms.tsx";
import { List, Row } from "../../parts/lists.tsx";
import { useOnceTyped } from "../../view-state.ts";
import { t } from "../../words/index.ts";
import { BudgetFields, budgetIn } from "./limits.tsx";
import { changesIn, mergeBudget } from "./merge.ts";

interface Props {
  title: string;
  tenant: Tenant;
  currency: string;
}

const pathOf = ({ name }: Tenant): string => `admin/tenants/${encodeURIComponent(name)}`;

function BudgetDialog({ title, tenant, currency, field }: Props & { field: "budget" | "customerBudget" }): ReactNode {
  async function save(form: FormData): Promise<void> {
    const { budget: typed } = changesIn({ budget: budgetIn(form) }, { budget: tenant[field] });
    if (typed === undefined) return;
    const { tenants } = await request("GET", "admin/tenants", TenantList);
    const current = tenants.find(({ name }) => name === tenant.name);
    await request("PUT", pathOf(tenant), Tenant, { [field]: mergeBudget(typed, tenant[field], current?.[field]) });
  }
  return (
    <FormDialog title={title} hint={t.amountsIn(currency)} onSubmit={save}>
      <BudgetFields budget={tenant[field]} />
    </FormDialog>
  );
}

function CustomerDialog({ title, tenant, currency }: Props): ReactNode {
  const [id, setId] = useState("");
  const path = `${pathOf(tenant)}/customers/${encodeURIComponent(useOnceTyped(id))}`;
  const { data } = useSWR(id && path, () => request("GET", path, Customer));
  const shown = data?.id === id ? data : undefined;
  const save = (form: FormData): unknown =>
    shown && request("PUT", path, Customer, changesIn({ budget: budgetIn(form), enabled: form.has("enabled") }, shown));
  return (
    <FormDialog title={title} hint={`${t.customerHint} ${t.amountsIn(currency)}`} onSubmit={save}>
      <Input label={t.customer} required value={id} onValue={setId} />
      {shown && <BudgetFields budget={shown.budget} />}
      {shown && <Check label={t.customerIsOn} name="enabled" defaultChecked={shown.enabled} />}
    </FormDialog>
  );
}

function WebhookDialog({ title, tenant }: Props): ReactNode {
  const save = (form: FormData): Promise<Tenant> =>
    request("PUT", pathOf(tenant), Tenant, { webhookUrl: textIn(form, "url").trim() || null });
  return (
    <FormDialog title={title} hint={t.tenantWebhookHint} onSubmit={save}>
      <Input label="URL" type="url" name="url" defaultValue={tenant.webhookUrl ?? ""} />
    </FormDialog>
  );
}

function RefusalsDialog({ title, tenant }: Props): ReactNode {
  const keyName = useKeyName();
  const list = useLive(`${pathOf(tenant)}/refusals`, RefusalList);
  return (
    <Dialog title={title}>
      <Loading of={list} />
      <List none={list.data && t.noRefusals}>
        {list.data?.refusals.map(({ at, keyId, requestId, customer, status, code, budget, fields = [] }, place) => (
          <Row
            key={place}
            title={dotted(
              `${status} ${t.translated?.problems[code] ?? code}`,
              budget && t.budgetOwners[budget],
              ...fields,
            )}
            note={dotted(moment(at), keyName(keyId), customer, requestId)}
          />
        ))}
      </List>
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

export function TenantRow({ tenant, currency }: Omit<Props, "title">): ReactNode {
  const { name, budget, customerBudget, webhookUrl } = tenant;
  const facts = [
    budget ? budgetText(budget, currency) : t.noLimit,
    customerBudget && t.labelled(t.tenantParts.customerBudget, budgetText(customerBudget, currency)),
    webhookUrl && new URL(webhookUrl).host,
  ];
  function open(part: Part): void {
    const PartDialog = DIALOGS[part];
    openDialog(<PartDialog title={`${name} · ${t.tenantParts[part]}`} tenant={tenant} currency={currency} />);
  }
  return (
    <Row className="wrapping" title={<strong>{name}</strong>} note={dotted(...facts)}>
      <div className="buttons">
        {(Object.keys(DIALOGS) as Part[]).map((part) => (
          <button key={part} onClick={() => open(part)}>
            {t.tenantParts[part]}
          </button>
        ))}
      </div>
    </Row>
  );
}
