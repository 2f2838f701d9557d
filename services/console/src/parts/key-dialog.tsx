import type { CreatedKey, KeyChanges, KeyInfo, ModelList, Tenant } from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import { request } from "../api.ts";
import { t } from "../words/index.ts";
import { Field } from "./basics.tsx";
import {
  AllowList,
  allowListIn,
  BudgetFields,
  budgetIn,
  changesIn,
  FormDialog,
  LimitField,
  numberIn,
  textIn,
} from "./forms.tsx";

/** No tenant's name is a space. */
const NEW_TENANT = " ";

interface Props {
  existing?: KeyInfo;
  models: ModelList;
  tenants?: Tenant[];
  onCreate?: (key: CreatedKey) => void;
  onClose: () => void;
}

export function KeyDialog({ models, tenants = [], onCreate, onClose, ...live }: Props): ReactNode {
  // The list goes on refreshing behind the dialog.
  const [existing] = useState(live.existing);
  const [isNewTenant, setNewTenant] = useState(false);

  async function save(form: FormData): Promise<void> {
    const settings: KeyChanges = {
      name: textIn(form, "name"),
      kinds: allowListIn(form, "kinds"),
      voices: allowListIn(form, "voices"),
      imageModels: allowListIn(form, "imageModels"),
      maxCostPerJob: numberIn(form, "maxCostPerJob") ?? null,
      approveAbove: numberIn(form, "approveAbove") ?? null,
      budget: budgetIn(form),
      review: form.has("review"),
    };
    if (existing) return request("PATCH", `admin/keys/${existing.id}`, changesIn(settings, existing));
    const created = await request<CreatedKey>("POST", "admin/keys", {
      ...settings,
      tenant: textIn(form, "tenant").trim(),
    });
    onCreate?.(created);
  }

  return (
    <FormDialog
      title={existing?.name ?? t.newKey}
      hint={t.amountsIn(models.currency)}
      onSubmit={save}
      onClose={onClose}
    >
      <div className="pair">
        <Field label={t.name}>
          <input name="name" required defaultValue={existing?.name} />
        </Field>
        <Field label={t.tenant}>
          {existing ? (
            <input disabled value={existing.tenant} />
          ) : (
            <select
              name={isNewTenant ? undefined : "tenant"}
              required
              defaultValue=""
              onChange={({ target }) => setNewTenant(target.value === NEW_TENANT)}
            >
              <option value="" />
              {tenants.map(({ name }) => (
                <option key={name} value={name}>
                  {name}
                </option>
              ))}
              <option value={NEW_TENANT}>{t.newTenant}</option>
            </select>
          )}
        </Field>
      </div>
      {isNewTenant && (
        <Field label={t.newTenantName}>
          <input name="tenant" required />
        </Field>
      )}
      <BudgetFields budget={existing?.budget} />
      <div className="pair">
        <LimitField name="maxCostPerJob" value={existing?.maxCostPerJob} />
        <LimitField name="approveAbove" value={existing?.approveAbove} />
      </div>
      <label className="check">
        <input type="checkbox" name="review" defaultChecked={existing?.review ?? false} />
        {t.review}
      </label>
      <AllowList
        name="kinds"
        label={t.jobKinds}
        choices={Object.keys(t.kinds)}
        names={t.kinds}
        allowed={existing?.kinds}
      />
      <AllowList
        name="voices"
        label={t.voices}
        choices={models.voices.map(({ id }) => id)}
        allowed={existing?.voices}
      />
      <AllowList
        name="imageModels"
        label={t.imageModels}
        choices={models.imageModels.map(({ id }) => id)}
        allowed={existing?.imageModels}
      />
    </FormDialog>
  );
}
